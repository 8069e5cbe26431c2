"""Every resampling scheme in NumPy."""

import numpy as np

from problem import Answer, Array, Map, Method, Problem

BLOCK_CELLS = 1 << 16


def tally(draws: Array, units: int) -> Array:
    """How often each unit appears in each line of `draws`."""
    if len(draws) > 1:
        draws = draws + units * np.arange(len(draws))[:, None]
    return np.bincount(draws.ravel(), minlength=len(draws) * units).reshape(-1, units)


def subsamples(rng: np.random.Generator, bags: int, units: int, size: int) -> Array:
    keys = rng.random((bags, units))
    chosen: Array = keys <= np.partition(keys, size - 1)[:, size - 1 : size]
    return chosen


def dirichlet(rng: np.random.Generator, bags: int, units: int) -> Array:
    gaps = rng.standard_exponential((bags, units))
    gaps /= gaps.mean(axis=1, keepdims=True)
    return gaps


def blocks(problem: Problem, each: Map) -> Answer:
    """Draws blocks of resamples that fit in cache."""
    scheme, bags = problem.job["scheme"], problem.job["bags"]
    units = problem.job["rows"] if problem.groups is None else int(problem.groups.max()) + 1
    size = units // 2 if scheme == "half" else round(units * (1 - np.exp(-1)))
    rng = np.random.default_rng(1)
    if scheme == "leave-one-out":
        counts = np.ones((units, units), np.uint8)
        np.fill_diagonal(counts, 0)
    elif scheme == "k-fold":
        folds = rng.permutation(np.arange(units, dtype=np.int32) % bags)
        counts = (folds != np.arange(bags, dtype=np.int32)[:, None]).view(np.uint8)
    elif scheme == "balanced-subsample":
        # NumPy has no such design. This one balances the rows and lets the sizes vary.
        total, extra = divmod(bags * size, units)
        parts = [
            subsamples(rng, extra, bags, total + 1),
            subsamples(rng, units - extra, bags, total),
        ]
        counts = np.vstack(parts).T.view(np.uint8)
    else:
        counts = np.empty((bags, units), np.float64 if scheme == "bayesian" else np.uint8)
        step = max(1, BLOCK_CELLS // units)
        if scheme == "balanced":
            deck = np.tile(np.arange(units), bags)
            rng.shuffle(deck)

        def fill(first: int) -> None:
            block = counts[first : first + step]
            own = np.random.Generator(np.random.SFC64(first))
            if scheme == "balanced":
                block[:] = tally(deck.reshape(bags, units)[first : first + step], units)
            elif scheme == "bootstrap":
                block[:] = tally(own.integers(units, size=block.shape), units)
            elif scheme == "bayesian":
                block[:] = dirichlet(own, len(block), units)
            else:
                block[:] = subsamples(own, len(block), units, size)

        list(each(fill, range(0, bags, step)))
    return {"counts": counts if problem.groups is None else counts.take(problem.groups, axis=1)}


def moments(counts: Array) -> Answer:
    """What two correct draws of one scheme share."""
    squares = sum(float(line @ line) for line in (line.astype(float) for line in counts))
    absent = 1 - np.count_nonzero(counts) / counts.size
    return {"moments": np.array([counts.mean(), squares / counts.size, absent])}


NUMPY: list[Method] = [blocks]

"""Bagged linear models with one factor, by the within transformation of fixed-effects models."""

import numpy as np
from scipy import sparse

from problem import Answer, Array, Map, Method, Problem

BLOCK_CELLS = 1 << 18


class Levels:
    """The numbers, the target and 1, as columns that can be summed by level or in pairs."""

    def __init__(self, problem: Problem) -> None:
        (bags, rows), self.count = problem.counts.shape, problem.job["levels"]
        width = problem.job["columns"] + 1
        self.columns = np.column_stack([problem.x[:, : width - 2], problem.y, np.ones(rows)])
        places = width * problem.codes[:, None] + np.arange(width)
        starts = np.arange(0, self.columns.size + 1, width)
        self.by_level = sparse.csr_array(
            (self.columns.ravel(), places.ravel(), starts), (rows, self.count * width)
        )
        j, k = self.upper = np.triu_indices(width - 1)
        self.pairs = self.columns[:, j] * self.columns[:, k]
        parts = min(bags, 2 + problem.counts.size // BLOCK_CELLS)
        self.shares = np.array_split(problem.counts, parts)

    def moments(self, weights: Array) -> tuple[Array, Array, Array]:
        """Each member's Gram matrix, its sums in each level, and its total weight there."""
        (j, k), side = self.upper, self.columns.shape[1] - 1
        sums = (weights @ self.by_level).reshape(len(weights), self.count, side + 1)
        grams = np.empty((len(weights), side, side))
        grams[:, j, k] = grams[:, k, j] = weights @ self.pairs
        return grams, sums[..., :-1], sums[..., -1:]


def absorbed(problem: Problem, each: Map) -> Answer:
    job, bags = problem.job, len(problem.counts)
    if not job["levels"] or (job["model"], job["task"]) != ("ols", "influence"):
        raise NotImplementedError
    levels = Levels(problem)
    j, k = levels.upper

    def share(counts: Array) -> tuple[Array, Array, Array]:
        weights, members = problem.loss_weights(counts), len(counts)
        grams, sums, totals = levels.moments(weights)
        per_total = np.divide(1, totals, out=np.zeros_like(totals), where=totals > 0)
        means = sums * per_total
        grams -= sums.transpose(0, 2, 1) @ means
        inverses = np.zeros_like(grams)
        inverses[:, :-1, :-1] = np.linalg.inv(grams[:, :-1, :-1])
        slopes = inverses @ grams[..., -1:]
        effects = means[..., -1:] - means @ slopes

        solved = means @ inverses
        terms = np.dstack([-2 * solved, per_total + (solved * means).sum(axis=2, keepdims=True)])
        forms = (inverses[:, j, k] * np.where(j == k, 1, 2)) @ levels.pairs.T
        forms += (levels.by_level @ terms.reshape(members, -1).T).T
        return slopes.sum(axis=0), effects.sum(axis=0), np.einsum("bi,bi->i", weights, forms)

    parts = zip(*each(share, levels.shares), strict=True)
    slopes, effects, leverage = (np.sum(all, axis=0) / bags for all in parts)
    if job["singular"]:
        # Fits at absent rows depend on the rule for singular resamples; leverages do not.
        return {"bagged_leverage": leverage}
    fitted = effects[problem.codes] + levels.columns[:, :-1] @ slopes
    return {"bagged_leverage": leverage, "bagged_fitted": fitted.ravel()}


def forward(problem: Problem, each: Map) -> Answer:
    """All members' searches at once. It assumes that every member holds every level."""
    levels, numbers = Levels(problem), problem.job["columns"] - 1

    def share(counts: Array) -> tuple[Array, Array]:
        grams, sums, totals = levels.moments(problem.loss_weights(counts))
        members, by_level = np.arange(len(counts)), sums / totals
        overall = sums.sum(axis=1, keepdims=True) / totals.sum(axis=1, keepdims=True)
        # What the selected numbers leave unexplained, without the factor and with it.
        left = np.stack(
            [grams - sums.mT @ means for means in (overall.repeat(levels.count, 1), by_level)]
        )
        centred, chosen = left.copy(), np.zeros((len(counts), numbers + 1), bool)
        for _ in range(problem.job["size"]):
            own = left[chosen[:, -1].astype(int), members]
            gains = own[:, -1] ** 2 / np.where(chosen, 1, own.diagonal(axis1=1, axis2=2))
            gains[:, -1] = left[0, :, -1, -1] - left[1, :, -1, -1]
            best = np.where(chosen, -1, gains).argmax(axis=1)
            chosen[members, best] = True
            pivots = left[:, members, best] * (best < numbers)[:, None]
            scaled = pivots / left[:, members, best, best][..., None]
            left -= pivots[..., None] * scaled[..., None, :]

        own, kept = centred[chosen[:, -1].astype(int), members], chosen[:, :-1, None]
        gram = np.where(kept & kept.mT, own[:, :-1, :-1], np.eye(numbers))
        slopes = np.linalg.solve(gram, own[:, :-1, -1:] * kept)
        means = np.where(chosen[:, -1:, None], by_level, overall)
        return slopes.sum(axis=0), (means[..., -1:] - means[..., :-1] @ slopes).sum(axis=0)

    parts = zip(*each(share, levels.shares), strict=True)
    slopes, effects = (np.ravel(sum(all)) / len(problem.counts) for all in parts)
    coefficients = np.hstack([slopes, effects[1:] - effects[0]])
    return {"bagged_prediction": effects[0] + problem.new_x @ coefficients}


FORWARD: list[Method] = [forward]

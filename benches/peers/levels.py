"""Bagged least squares with one factor, by the within transformation of fixed-effects models."""

import numpy as np
from scipy import sparse

from problem import Answer, Array, Map, Problem

BLOCK_CELLS = 1 << 18


def absorbed(problem: Problem, each: Map) -> Answer:
    job, codes = problem.job, problem.codes
    if not job["levels"] or (job["model"], job["task"]) != ("ols", "influence"):
        raise NotImplementedError
    (bags, rows), levels, width = problem.counts.shape, job["levels"], job["columns"] - 1
    columns = np.column_stack([problem.x[:, :width], problem.y, np.ones(rows)])
    places = (width + 2) * codes[:, None] + np.arange(width + 2)
    starts = np.arange(0, columns.size + 1, width + 2)
    by_level = sparse.csr_array(
        (columns.ravel(), places.ravel(), starts), (rows, levels * (width + 2))
    )
    j, k = np.triu_indices(width + 1)
    pairs = columns[:, j] * columns[:, k]

    def share(counts: Array) -> tuple[Array, Array, Array]:
        weights, members = problem.loss_weights(counts), len(counts)
        sums = (weights @ by_level).reshape(members, levels, width + 2)
        totals, sums = sums[..., -1:], sums[..., :-1]
        per_total = np.divide(1, totals, out=np.zeros_like(totals), where=totals > 0)
        means, grams = sums * per_total, np.empty((members, width + 1, width + 1))
        grams[:, j, k] = grams[:, k, j] = weights @ pairs
        grams -= sums.transpose(0, 2, 1) @ means
        inverses = np.zeros_like(grams)
        inverses[:, :-1, :-1] = np.linalg.inv(grams[:, :-1, :-1])
        slopes = inverses @ grams[..., -1:]
        effects = means[..., -1:] - means @ slopes

        solved = means @ inverses
        terms = np.dstack([-2 * solved, per_total + (solved * means).sum(axis=2, keepdims=True)])
        forms = (inverses[:, j, k] * np.where(j == k, 1, 2)) @ pairs.T
        forms += (by_level @ terms.reshape(members, -1).T).T
        return slopes.sum(axis=0), effects.sum(axis=0), np.einsum("bi,bi->i", weights, forms)

    shares = np.array_split(problem.counts, min(bags, 2 + problem.counts.size // BLOCK_CELLS))
    slopes, effects, leverage = (sum(all) / bags for all in zip(*each(share, shares), strict=True))
    if job["singular"]:
        # Fits at absent rows depend on the rule for singular resamples; leverages do not.
        return {"bagged_leverage": leverage}
    fitted = effects[codes] + columns[:, :-1] @ slopes
    return {"bagged_leverage": leverage, "bagged_fitted": fitted.ravel()}

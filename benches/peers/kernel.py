"""Bagged Gaussian kernel and local-linear smoothers in NumPy."""

import numpy as np

from problem import Answer, Array, Map, Method, Problem

BLOCK_ROWS = 128
BLOCK_COLUMNS = 2048


def batched(problem: Problem, each: Map) -> Answer:
    """Each block of the kernel matrix is formed once and multiplied by all the resamples."""
    x, wanted = problem.x[:, 0] / problem.job["bandwidth"], problem.job["part"]
    is_new = problem.job["task"] == "predict"
    at = problem.new_x[:, 0] / problem.job["bandwidth"] if is_new else x
    wanted = len(at) if is_new else wanted
    weights = problem.loss_weights(problem.counts).T.copy()
    both, bags = np.hstack([weights, weights * problem.y[:, None]]), weights.shape[1]
    degree = int(problem.job["model"] == "local-linear")

    def smooth(first: int) -> Array:
        rows = slice(first, min(first + BLOCK_ROWS, wanted))
        sums = np.zeros((2 * degree + 1, len(at[rows]), 2 * bags))
        for start in range(0, len(x), BLOCK_COLUMNS):
            others = slice(start, start + BLOCK_COLUMNS)
            gaps = x[others] - at[rows, None]
            terms = np.exp(-0.5 * gaps * gaps)
            sums[0] += terms @ both[others]
            for power in range(1, 2 * degree + 1):
                terms *= gaps
                width = bags if power == 2 else 2 * bags
                sums[power, :, :width] += terms @ both[others, :width]
        mass, response = sums[..., :bags], sums[..., bags:]
        slope = mass[1] / mass[2] if degree else 0.0
        total = mass[0] - slope * mass[degree]
        fitted = (response[0] - slope * response[degree]) / total
        found: Array = np.mean([fitted] if is_new else [fitted, weights[rows] / total], axis=2)
        return found

    means = np.hstack(list(each(smooth, range(0, wanted, BLOCK_ROWS))))
    names = ["bagged_prediction"] if is_new else ["bagged_fitted", "bagged_leverage"]
    return dict(zip(names, means, strict=True))


BAGGED: list[Method] = [batched]

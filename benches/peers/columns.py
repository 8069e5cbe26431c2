"""The columns that the command writes for a linear model, but for the verdicts.

The errors are the textbook ones, which cost less than equibag's and are not compared with them.
"""

import numpy as np

from linear import Pairs, deletion, inverse_root, penalty, with_intercept
from problem import UNCHECKED, Answer, Array, Map, Method, Problem


def plain_fit(problem: Problem) -> tuple[Array, Array]:
    """The coefficients, and a root of the inverse Gram matrix."""
    x = with_intercept(problem.x)
    weighted = x if problem.weights is None else x * problem.weights[:, None]
    root = inverse_root(weighted.T @ x + penalty(problem))
    return root @ (problem.y @ weighted @ root), root


def diagnostics(problem: Problem) -> Answer:
    (coefficients, root), x = plain_fit(problem), with_intercept(problem.x)
    weights = problem.loss_weights(np.ones(len(x)))
    fitted, whitened = x @ coefficients, x @ root
    leverage = weights * np.einsum("ij,ij->i", whitened, whitened)
    found = {"response": problem.y, "fitted": fitted, "leverage": leverage}
    if problem.job["model"] != "ols":
        return found
    return found | deletion(np.sqrt(weights) * (problem.y - fitted), leverage, x.shape[1])


def influence(problem: Problem, each: Map) -> Answer:
    pairs, bags = Pairs(problem), len(problem.counts)
    coefficients, forms = pairs.solve(each)
    fitted, leverage, squares, out_of_bag = np.empty((4, len(problem.y)))

    def evaluate(blocks: list[slice]) -> None:
        for block in blocks:
            (x, products), is_absent = pairs.at(block), problem.counts[:, block] == 0
            members, effects = coefficients @ x, forms @ products
            effects *= problem.loss_weights(problem.counts, block)
            fitted[block], leverage[block] = coefficients.mean(axis=0) @ x, effects.mean(axis=0)
            squares[block] = np.einsum("bi,bi->i", effects, effects)
            out_of_bag[block] = np.einsum("bi,bi->i", members, is_absent) / is_absent.sum(axis=0)

    list(each(evaluate, pairs.shares))
    return diagnostics(problem) | {
        "bagged_fitted": fitted,
        "bagged_leverage": leverage,
        "oob_prediction": out_of_bag,
        UNCHECKED + "error": np.sqrt((squares / bags - leverage**2) / (bags - 1)),
    }


def prediction(problem: Problem, each: Map) -> Answer:
    """With the bias-corrected infinitesimal jackknife, taken through the coefficients."""
    pairs, (bags, rows) = Pairs(problem), problem.counts.shape
    coefficients, x = pairs.solve(each)[0], with_intercept(problem.new_x)
    deviations = coefficients - coefficients.mean(axis=0)

    def covariance(blocks: list[slice]) -> Array:
        influences = (deviations.T @ problem.counts[:, block].astype(float) for block in blocks)
        total: Array = np.sum([one @ one.T for one in influences], axis=0) / bags**2
        return total

    def variances(matrix: Array) -> Array:
        found: Array = np.einsum("ij,ij->i", x @ matrix, x)
        return found

    shares = [blocks for blocks in pairs.shares if blocks]
    spread = variances(deviations.T @ deviations / bags**2)
    jackknife = variances(np.sum(list(each(covariance, shares)), axis=0)) - rows * spread
    return {
        "prediction": x @ plain_fit(problem)[0],
        "bagged_prediction": x @ coefficients.mean(axis=0),
        UNCHECKED + "standard_error": np.sqrt(np.abs(jackknife)),
        UNCHECKED + "monte_carlo_error": np.sqrt(spread),
    }


INFLUENCE: list[Method] = [influence]
PREDICTION: list[Method] = [prediction]

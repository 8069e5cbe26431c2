"""Least squares and ridge in NumPy, by the normal equations: the fastest way, not the safest."""

import os

import numpy as np
from scipy.linalg import lapack

from levels import absorbed
from problem import Answer, Array, Map, Method, Problem

BLOCK_CELLS = 1 << 18
MOST_BATCHED_COLUMNS = 256
CORES = os.cpu_count() or 1


def with_intercept(x: Array) -> Array:
    return np.hstack([np.ones((len(x), 1)), x])


def penalty(problem: Problem) -> Array:
    diagonal = np.zeros(problem.x.shape[1] + 1)
    if problem.job["model"] == "ridge":
        diagonal[1:] = problem.job["lambda"] * problem.x.var(axis=0)
    return np.diag(diagonal)


def inverse_root(gram: Array) -> Array:
    """A matrix R such that R R' is a generalized inverse of `gram`."""
    factor, pivots, rank, _ = lapack.dpstrf(gram, tol=1e-10 * gram.diagonal().max())
    root = np.zeros((len(gram), rank))
    root[pivots[:rank] - 1] = np.triu(lapack.dtrtri(factor[:rank, :rank])[0])
    return root


def answer(problem: Problem, coefficients: Array, leverage: Array) -> Answer:
    def at(x: Array) -> Array:
        predictions: Array = x @ coefficients[1:] + coefficients[0]
        return predictions

    if problem.job["task"] == "predict":
        return {"bagged_prediction": at(problem.new_x)}
    if problem.job["singular"]:
        # Fits at absent rows depend on the rule for singular resamples; leverages do not.
        return {"bagged_leverage": leverage}
    return {"bagged_leverage": leverage, "bagged_fitted": at(problem.x)}


def loop(problem: Problem, each: Map) -> Answer:
    """One resample at a time, on the rows that it holds, in blocks that fit in cache."""
    x, ridge = with_intercept(problem.x), penalty(problem)
    bags, step = len(problem.counts), max(1024, BLOCK_CELLS // 4 // x.shape[1])

    def share(resamples: Array) -> tuple[Array, Array]:
        coefficients, leverage = np.zeros(x.shape[1]), np.zeros(len(x))
        for counts in resamples:
            present, gram, moment, blocks = np.flatnonzero(counts), ridge.copy(), 0.0, []
            for first in range(0, len(present), step):
                rows = present[first : first + step]
                roots = np.sqrt(problem.loss_weights(counts, rows))
                block = x.take(rows, axis=0)
                block *= roots[:, None]
                gram += block.T @ block
                moment += (roots * problem.y[rows]) @ block
                blocks.append((rows, block))
            root = inverse_root(gram)
            coefficients += root @ (moment @ root)
            for rows, block in blocks if problem.job["task"] == "influence" else []:
                whitened = block @ root
                leverage[rows] += np.einsum("ij,ij->i", whitened, whitened)
        return coefficients / bags, leverage / bags

    coefficients, leverage = zip(*each(share, np.array_split(problem.counts, CORES)), strict=True)
    return answer(problem, np.sum(coefficients, axis=0), np.sum(leverage, axis=0))


class Pairs:
    """All Gram matrices as one product of the counts with the pairs of columns."""

    def __init__(self, problem: Problem) -> None:
        (bags, rows), self.columns = problem.counts.shape, problem.x.shape[1] + 1
        if self.columns > MOST_BATCHED_COLUMNS:
            raise NotImplementedError
        self.problem, self.upper = problem, np.triu_indices(self.columns)
        step = max(256, BLOCK_CELLS // max(len(self.upper[0]), bags))
        firsts = np.array_split(np.arange(0, rows, step), CORES)
        self.shares = [[slice(first, first + step) for first in share] for share in firsts]

    def at(self, block: slice) -> tuple[Array, Array]:
        """The columns and their products, with the rows of `block` along the last axis."""
        x = np.ones((self.columns, len(self.problem.y[block])))
        x[1:] = self.problem.x[block].T
        products, at = np.empty((len(self.upper[0]), x.shape[1])), 0
        for column in range(self.columns):
            np.multiply(x[column:], x[column], out=products[at : at + self.columns - column])
            at += self.columns - column
        return x, products

    def solve(self, each: Map) -> tuple[Array, Array]:
        """Each member's coefficients, and its inverse Gram matrix as a weight for each pair."""
        problem, bags, (j, k) = self.problem, len(self.problem.counts), self.upper

        def accumulate(blocks: list[slice]) -> tuple[Array, Array]:
            packed, moments = np.zeros((bags, len(j))), np.zeros((bags, self.columns))
            for block in blocks:
                weights, (x, products) = problem.loss_weights(problem.counts, block), self.at(block)
                packed += weights @ products.T
                moments += weights @ (x * problem.y[block]).T
            return packed, moments

        packed, moments = (sum(parts) for parts in zip(*each(accumulate, self.shares), strict=True))
        grams = np.empty((bags, self.columns, self.columns))
        grams[:, j, k] = grams[:, k, j] = packed
        grams += penalty(problem)
        if problem.job["singular"]:
            inverses = np.array([root @ root.T for root in map(inverse_root, grams)])
        else:
            inverses = np.linalg.inv(grams)
        return np.einsum("bij,bj->bi", inverses, moments), inverses[:, j, k] * np.where(
            j == k, 1, 2
        )


def batched(problem: Problem, each: Map) -> Answer:
    """All members from one product with the pairs of columns, and all leverages from another."""
    pairs, leverage = Pairs(problem), np.empty(len(problem.y))
    coefficients, forms = pairs.solve(each)
    forms /= len(forms)

    def evaluate(blocks: list[slice]) -> None:
        for block in blocks:
            weights = problem.loss_weights(problem.counts, block)
            leverage[block] = np.einsum("bi,bi->i", weights, forms @ pairs.at(block)[1])

    if problem.job["task"] == "influence":
        list(each(evaluate, pairs.shares))
    return answer(problem, coefficients.mean(axis=0), leverage)


def cholesky(problem: Problem, _: Map) -> Answer:
    """The plain fit with its leverages and deletion diagnostics."""
    roots = np.sqrt(problem.loss_weights(np.ones(len(problem.y))))
    x, y = with_intercept(problem.x), roots * problem.y
    if problem.weights is not None:
        x *= roots[:, None]
    whitened = x @ inverse_root(x.T @ x)
    leverage = np.einsum("ij,ij->i", whitened, whitened)
    return deletion(y - whitened @ (y @ whitened), leverage, x.shape[1])


def deletion(residuals: Array, leverage: Array, rank: int) -> Answer:
    """The leverages and R's deletion diagnostics, from residuals times the roots of the weights."""
    complement, freedom, squares = 1 - leverage, len(leverage) - rank, residuals @ residuals
    scaled, odds = residuals / np.sqrt(complement), leverage / complement
    own = scaled * scaled
    studentized = scaled * np.sqrt((freedom - 1) / (squares - own))
    return {
        "leverage": leverage,
        "studentized": studentized,
        "cooks_distance": own * odds * (freedom / squares / rank),
        "dffits": studentized * np.sqrt(odds),
    }


BAGGED: list[Method] = [batched, loop, absorbed]
PLAIN: list[Method] = [cholesky]

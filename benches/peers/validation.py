"""Cross-validation of a plain model and its bag, to stand beside `equibag assess`."""

import functools
from dataclasses import replace

import numpy as np

from problem import Answer, Array, Map, Method, Problem


def cross_validated(method: Method) -> Method:
    """The errors of `method` without and with bagging, on as many folds as equibag uses."""

    @functools.wraps(method)
    def errors(problem: Problem, each: Map) -> Answer:
        rows, rng = len(problem.y), np.random.default_rng(1)
        folds, repeats = 10 if rows <= 5000 else 5, 3 if rows <= 1000 else 1
        predicting = replace(problem, job=problem.job | {"task": "predict"})

        def losses(held_out: Array) -> list[float]:
            x, y, new_x = problem.x[~held_out], problem.y[~held_out], problem.x[held_out]
            # The given counts, cut down to the training rows, spare the peer any drawing.
            resamples = [np.ones((1, len(y)), np.uint8), problem.counts[:, ~held_out]]
            parts = (replace(predicting, x=x, y=y, new_x=new_x, counts=w) for w in resamples)
            predictions = (method(part, each)["bagged_prediction"] for part in parts)
            return [float(np.sum((found - problem.y[held_out]) ** 2)) for found in predictions]

        labels = [rng.permutation(rows) % folds for _ in range(repeats)]
        sums = [losses(label == fold) for label in labels for fold in range(folds)]
        return {"errors": np.sum(sums, axis=0) / (rows * repeats)}

    return errors

"""Bags of scikit-learn models: predictions, Appendix B by refitting, and cross-validation."""

import time
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import sklearn
from sklearn.base import BaseEstimator
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor, NearestNeighbors
from sklearn.neural_network import MLPRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from problem import Answer, Array, Map, Method, Problem

warnings.simplefilter("ignore", ConvergenceWarning)

BATCH_ROWS = 256
# A resample lacks the nearest 30 rows with a chance of exp(-30).
SPARE_NEIGHBORS = 30


def estimator(job: dict[str, Any], rows: int, size: float) -> BaseEstimator:
    match job["model"]:
        case "ols":
            return LinearRegression(copy_X=False)
        case "cholesky":
            return Ridge(alpha=0, solver="cholesky", copy_X=False)
        case "tree":
            # A share of the total count, because min_samples_leaf ignores weights.
            tree = DecisionTreeClassifier if job["classes"] else DecisionTreeRegressor
            return tree(min_weight_fraction_leaf=(job["min_leaf"] - 0.5) / size, random_state=0)
        case "naive-bayes":
            return GaussianNB(var_smoothing=0)
        case "mlp":
            # The same network, penalty, batches and number of Adam steps as ours.
            batch = min(BATCH_ROWS, rows)
            epochs = max(1, round(job["steps"] / np.ceil(rows / batch)))
            return MLPRegressor(
                hidden_layer_sizes=job["hidden"],
                activation="logistic",
                alpha=job["decay"] * batch / rows,
                batch_size=batch,
                learning_rate_init=0.05,
                max_iter=epochs,
                n_iter_no_change=epochs,
                random_state=0,
            )
    raise ValueError(job["model"])


def member(problem: Problem, counts: Array, y: Array, new_x: Array) -> Array:
    """One member's predictions, or its class probabilities."""
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    rows = np.flatnonzero(counts)
    if problem.job["model"] == "lda":
        rows = np.repeat(rows, counts[rows])
        model = LinearDiscriminantAnalysis(solver="lsqr").fit(problem.x[rows], y[rows])
        # Our pooled covariance has the divisor of MASS::lda: rows less classes.
        shrink, log_priors = 1 - len(model.classes_) / len(rows), np.log(model.priors_)
        model.coef_ *= shrink
        model.intercept_ = (model.intercept_ - log_priors) * shrink + log_priors
    elif problem.job["model"] == "knn":
        rows, scale = np.repeat(rows, counts[rows]), problem.x.std(axis=0)
        model = KNeighborsRegressor(problem.job["neighbors"], algorithm="brute")
        model.fit(problem.x[rows] / scale, y[rows])
        new_x = new_x / scale
    else:
        model = estimator(problem.job, len(rows), float(counts.sum()))
        model.fit(problem.x[rows], y[rows], sample_weight=problem.loss_weights(counts, rows))
    predictions: Array = (model.predict_proba if problem.job["classes"] else model.predict)(new_x)
    return predictions


def bag(problem: Problem, each: Map) -> Answer:
    if problem.job["task"] == "predict":
        name, x = "bagged_prediction", problem.new_x
    else:
        # Fitting only: scikit-learn has no leverages. A few fitted values check the fit.
        name, x = "bagged_fitted", problem.x[:100]
    y = problem.y
    centre, scale = (y.mean(), y.std()) if problem.job["model"] == "mlp" else (0.0, 1.0)
    y = (y - centre) / scale
    members = each(lambda counts: member(problem, counts, y, x), problem.counts)
    return {name: centre + scale * np.mean(list(members), axis=0)}


def ridge_of_zero(problem: Problem, each: Map) -> Answer:
    return bag(replace(problem, job=problem.job | {"model": "cholesky"}), each)


def refits(problem: Problem, each: Map) -> Answer:
    """Appendix B for the first rows. Only the members that hold a row are refitted."""
    x, y, start = problem.x[: problem.job["part"]], problem.y, time.perf_counter()
    members = np.array(list(each(lambda counts: member(problem, counts, y, x), problem.counts)))
    once = time.perf_counter() - start

    def leverage(row: int) -> float:
        def edited(target: Array, keep: int) -> float:
            values = members[:, row].copy()
            for index in np.flatnonzero(problem.counts[:, row]):
                counts = problem.counts[index].copy()
                counts[row] *= keep
                values[index] = member(problem, counts, target, x[row : row + 1])[0]
            return float(values.mean())

        jackknife, target = edited(y, 0), y.copy()
        target[row] = jackknife
        return float((members[:, row].mean() - edited(target, 1)) / (y[row] - jackknife))

    return {
        "bagged_leverage": np.array(list(each(leverage, range(len(x))))),
        "once": np.array(once),
    }


def shared_search(problem: Problem, each: Map) -> Answer:
    """Nearest neighbours, searched once for all the members."""
    k, scale = problem.job["neighbors"], problem.x.std(axis=0)
    depth = min(2 * k + SPARE_NEIGHBORS, len(problem.x))
    search = NearestNeighbors(n_neighbors=depth, n_jobs=1 if each is map else -1)
    nearest = search.fit(problem.x / scale).kneighbors(problem.new_x / scale, return_distance=False)
    by_row = problem.counts.T.copy()

    def block(rows: Array) -> Array:
        left, total = np.full((len(rows), len(problem.counts)), k, np.uint8), np.zeros(len(rows))
        for rank in rows.T:
            taken = np.minimum(by_row[rank], left)
            left -= taken
            total += taken.mean(axis=1) * problem.y[rank] / k
            if not left.any():
                break
        return total

    blocks = each(block, np.array_split(nearest, 1 + len(nearest) // 2048))
    return {"bagged_prediction": np.hstack(list(blocks))}


BAG: list[Method] = [bag]
RIDGE_OF_ZERO: list[Method] = [ridge_of_zero]
REFITS: list[Method] = [refits]
NEIGHBORS: list[Method] = [shared_search]

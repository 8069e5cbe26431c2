"""The bagged mean and median in NumPy."""

import numpy as np

from problem import Answer, Array, Map, Method, Problem


def one_sort(problem: Problem, each: Map) -> Answer:
    if problem.job["model"] == "mean":
        pooled = problem.counts.sum(axis=0, dtype=np.uint32)
        value = np.average(problem.y, weights=pooled)
    else:
        order, half = np.argsort(problem.y), len(problem.y) / 2

        def medians(counts: Array) -> Array:
            running = counts.take(order, axis=1).cumsum(axis=1, dtype=np.int32)
            middle = [(running >= half).argmax(axis=1), (running > half).argmax(axis=1)]
            values: Array = problem.y[order[middle]].mean(axis=0)
            return values

        blocks = min(len(problem.counts), 1 + problem.counts.size // (1 << 18))
        value = np.hstack(list(each(medians, np.array_split(problem.counts, blocks)))).mean()
    return {"bagged_prediction": np.full(len(problem.new_x), value)}


BAGGED: list[Method] = [one_sort]

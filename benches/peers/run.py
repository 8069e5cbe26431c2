"""Times one Python peer: `run.py MODULE.NAME FOLDER`, or prints versions with no arguments.

NAME is a list of methods that give the same answer. Each is tried on a pool of threads and, if it
is quick, on one thread with the BLAS threaded instead. The fastest way is timed again. `NAME:blas`
rules out the pool.
"""

import importlib
import json
import os
import platform
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from counts import moments
from problem import UNCHECKED, Answer, Method, load
from validation import cross_validated

QUICK_SECONDS = 0.5


def main(name: str, folder: Path) -> None:
    name, _, restriction = name.partition(":")
    may_pool = restriction != "blas"
    module, _, attribute = name.partition(".")
    methods: list[Method] = getattr(importlib.import_module(module), attribute)
    problem = load(folder)
    job = problem.job
    if job["task"] == "assess":
        methods = [cross_validated(method) for method in methods]
    if job["format"]:
        from files import from_file

        methods = [from_file(method) for method in methods]
    pool = ThreadPoolExecutor(os.cpu_count())
    times: dict[tuple[Method, bool], list[float]] = {}
    estimates: list[float] = []
    started = time.perf_counter()

    def run(method: Method, pooled: bool, runs: int) -> Answer:
        """Runs once more, and on until there are `runs` times or the patience is spent."""
        own: list[float] = times.get((method, pooled), [])
        with threadpool_limits(1 if pooled else None, "blas"):
            while True:
                (folder / "peer-output").unlink(missing_ok=True)
                start = time.perf_counter()
                answer = method(problem, pool.map if pooled else map)
                own.append(time.perf_counter() - start)
                # A method that does part of the rows says how long its work for all rows took.
                once = float(answer.pop("once", 0.0))
                estimates.append(once + (own[-1] - once) * job["rows"] / job["part"])
                if len(own) >= runs or sum(own) >= job["patience"]:
                    times[method, pooled] = own
                    return answer

    answers = {}
    for method in methods:
        try:
            answers[method] = run(method, may_pool, 2)
        except NotImplementedError:
            continue
        if may_pool and min(times[method, True]) < QUICK_SECONDS:
            run(method, False, 2)
    best = min(times, key=lambda way: min(times[way]))
    if sum(times[best]) < job["patience"]:
        run(*best, job["runs"])

    answer = answers[best[0]]
    for key, values in (moments(answer["counts"]) if "counts" in answer else answer).items():
        if not key.startswith(UNCHECKED):
            np.asarray(values, "<f8").tofile(folder / "answer" / key)
    choices = [best[0].__name__] * (len(methods) > 1) + ["thread pool"] * best[1]
    setting = ", ".join(choices)
    spent = time.perf_counter() - started
    print(json.dumps({"seconds": min(estimates), "spent": spent, "setting": setting}))


if __name__ == "__main__":
    if len(sys.argv) == 3:
        main(sys.argv[1], Path(sys.argv[2]))
    else:
        packages = ["numpy", "scipy", "scikit-learn", "pandas", "pyarrow"]
        listed = ", ".join(f"{package} {version(package)}" for package in packages)
        print(f"Python {platform.python_version()}, {listed}")

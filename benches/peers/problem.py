"""The problem that the harness wrote, and the shape of a method that solves it."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Answer = dict[str, Array]
Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

# Starts the name of a column that is written, but has no counterpart of ours.
UNCHECKED = "unchecked_"


@dataclass(frozen=True)
class Problem:
    """Arrays hold one row per observation, except `counts`, which holds one per resample.

    If there is a factor, `codes` holds its levels and `x` its indicators.
    """

    job: dict[str, Any]
    folder: Path
    x: Array
    codes: Array
    y: Array
    weights: Array | None
    groups: Array | None
    new_x: Array
    counts: Array

    def loss_weights(self, counts: Array, rows: Array | slice = slice(None)) -> Array:
        """Counts times precision weights, for the given rows."""
        held: Array = counts[..., rows].astype(np.float64)
        return held if self.weights is None else held * self.weights[rows]


Method = Callable[[Problem, Map], Answer]


def treatment_coded(x: Array, levels: int) -> Array:
    """Expands the last column, if it is a factor, into one indicator per level but the first."""
    if levels == 0:
        return np.ascontiguousarray(x)
    return np.hstack([x[:, :-1], x[:, -1:] == np.arange(1, levels)])


def load(folder: Path) -> Problem:
    job = json.loads((folder / "job.json").read_text())

    def read(name: str, kind: str = "<f8") -> Array:
        path = folder / name
        return np.fromfile(path, kind) if path.exists() else np.empty(0)

    def design(name: str) -> Array:
        return treatment_coded(read(name).reshape(max(job["columns"], 1), -1).T, job["levels"])

    weights, groups = read("weights"), read("groups")
    return Problem(
        job=job,
        folder=folder,
        x=design("features"),
        codes=read("features")[-job["rows"] :].astype(np.intp),
        y=read("target"),
        weights=weights if weights.size else None,
        groups=groups.astype(np.intp) if groups.size else None,
        new_x=design("new_features"),
        counts=read("counts", "u1").reshape(-1, job["rows"]),
    )

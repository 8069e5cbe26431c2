"""Reading and writing around a method, with pandas, to stand beside the command.

The survey asks for the fastest way, so there CSV is written by pyarrow.
"""

import functools
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from problem import Answer, Array, Map, Method, Problem, treatment_coded

SMALL_FILE_BYTES = 100_000


def read(path: Path) -> pd.DataFrame:
    engine: Literal["c", "pyarrow"] = "c" if path.stat().st_size < SMALL_FILE_BYTES else "pyarrow"
    return pd.read_csv(path, engine=engine)


def from_file(method: Method) -> Method:
    """`method`, from the data file to its answer in the job's format."""

    @functools.wraps(method)
    def whole(problem: Problem, each: Map) -> Answer:
        job = problem.job

        def design(frame: pd.DataFrame) -> Array:
            if job["levels"]:
                factor = frame.columns[job["columns"] - 1]
                frame[factor] = pd.factorize(frame[factor], sort=True)[0]
            return treatment_coded(frame.iloc[:, : job["columns"]].to_numpy(float), job["levels"])

        frame = read(problem.folder / "data.csv")
        problem = replace(problem, x=design(frame), y=frame["y"].to_numpy())
        if job["task"] == "predict":
            problem = replace(problem, new_x=design(read(problem.folder / "new.csv")))
        answer = method(problem, each)
        result, out = (
            pd.DataFrame({name: answer[name] for name in answer if name != "once"}),
            problem.folder / "peer-output",
        )
        if job["format"] == "csv" and job["survey"]:
            arrow_csv.write_csv(pa.Table.from_pandas(result, preserve_index=True), out)
        elif job["format"] == "csv":
            result.to_csv(out)
        elif job["format"] == "json":
            result.to_json(out, orient="records", double_precision=15)
        else:
            out.write_text(result.nlargest(10, result.columns[0]).to_string())
        return answer

    return whole


def default_engine(problem: Problem, _: Map) -> Answer:
    return ends(pd.read_csv(problem.folder / "data.csv"))


def pyarrow_engine(problem: Problem, _: Map) -> Answer:
    return ends(pd.read_csv(problem.folder / "data.csv", engine="pyarrow"))


def ends(frame: pd.DataFrame) -> Answer:
    return {"first": np.asarray(frame.iloc[:, 0]), "target": np.asarray(frame["y"])}


DEFAULT: list[Method] = [default_engine]
PYARROW: list[Method] = [pyarrow_engine]

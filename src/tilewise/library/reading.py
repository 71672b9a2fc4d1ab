"""Reading an expression file as the workflow does."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np
import pandas as pd

from tilewise.correlate.read.description import describe
from tilewise.correlate.read.expression import ExpressionFile
from tilewise.correlate.read.ids import report_repeats
from tilewise.correlate.read.settings import ReadSettings
from tilewise.io.convert import as_text
from tilewise.library.arguments import one_of, text, using_threads
from tilewise.runtime.paths import existing_file


def read_matrix(
    path: str | os.PathLike[str],
    *,
    samples_in: Literal["columns", "rows"] = "columns",
    ignore_columns: str | Sequence[str] | None = None,
    id_column: str | None = None,
    repeated_samples: int | str | None = None,
    sheet: str | None = None,
    decimal: Literal["auto", ".", ","] = "auto",
    threads: int | None = None,
) -> pd.DataFrame:
    """Read a matrix as it was downloaded or saved: delimited text, a workbook or parquet.

    The settings are those of a `correlate` job. The result has a row for each feature and a column
    for each sample, however the file has them, and NaN for a missing value. Its `attrs["input"]`
    says how the file was read and what was set aside, as a job's `input.txt` does.
    """
    file = Path(existing_file(path, "path"))
    settings = ReadSettings(
        cast(Any, one_of(samples_in, ["columns", "rows"], "samples_in")),
        [text(name, "ignore_columns") for name in _listed(ignore_columns)],
        None if id_column is None else text(id_column, "id_column"),
        repeated_samples,
        None if sheet is None else text(sheet, "sheet"),
        one_of(decimal, ["auto", ".", ","], "decimal"),
    )
    with as_text(file, sheet) as readable, using_threads(threads) as count:
        source = ExpressionFile(file, readable, settings)
        rows = [found.values for found in source.read(count)]
        source.finish()
    report_repeats(file, source.features, renamed=False)
    values = np.concatenate(rows)
    values = values if samples_in == "columns" else values.T
    frame = pd.DataFrame(values, pd.Index(source.features, name="id"), source.samples, copy=False)
    frame.attrs["input"] = "\n".join(describe(source))
    return frame


def _listed(names: object) -> list[object]:
    if isinstance(names, Iterable) and not isinstance(names, str):
        return [*names]
    return [] if names is None else [names]

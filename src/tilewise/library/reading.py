"""Reading an expression file as the workflow does."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, cast

import pandas as pd

from tilewise.correlate.read.ids import report_repeats
from tilewise.correlate.read.inputs import check_columns, open_input
from tilewise.correlate.read.settings import ReadSettings
from tilewise.correlate.read.source import read_whole
from tilewise.library.arguments import one_of, text, using_threads
from tilewise.runtime.errors import InputError
from tilewise.runtime.paths import existing_files


def read_matrix(
    path: str | os.PathLike[str],
    *,
    samples_in: Literal["columns", "rows"] = "columns",
    sample_columns: str | Sequence[str] | None = None,
    ignore_columns: str | Sequence[str] | None = None,
    id_column: str | None = None,
    repeated_samples: int | str | None = None,
    sheet: str | None = None,
    decimal: Literal["auto", ".", ","] = "auto",
    header: bool | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """Read a matrix as it was downloaded or saved: delimited text, a workbook, parquet or `.h5ad`,
    or a folder or pattern with a file for each sample.

    The settings are those of a `correlate` job. The result has a row for each feature and a column
    for each sample, however the file has them, and NaN for a missing value. Its `attrs["input"]`
    says how the file was read and what was set aside, as a job's `input.txt` does. Where the file
    has them, `attrs["symbols"]` maps features to gene symbols, and `attrs["annotations"]` has a
    mapping from samples to values for each annotation.
    """
    file = Path(existing_files(path, "path"))
    if header not in (None, True, False):
        raise InputError(f"header: found {header!r}; use True, False or None")
    settings = ReadSettings(
        cast(Any, one_of(samples_in, ["columns", "rows"], "samples_in")),
        [text(name, "sample_columns") for name in _listed(sample_columns)],
        [text(name, "ignore_columns") for name in _listed(ignore_columns)],
        None if id_column is None else text(id_column, "id_column"),
        repeated_samples,
        None if sheet is None else text(sheet, "sheet"),
        one_of(decimal, ["auto", ".", ","], "decimal"),
        header,
    )
    with open_input(file, settings) as start, using_threads(threads) as count:
        source, values = read_whole(start, count)
    check_columns([source], settings)
    report_repeats(file, source.features, renamed=False)
    values = values if source.samples_in == "columns" else values.T
    frame = pd.DataFrame(values, pd.Index(source.features, name="id"), source.samples, copy=False)
    frame.attrs["input"] = "\n".join(source.describe())
    if source.symbols:
        frame.attrs["symbols"] = _Shared(zip(source.features, source.symbols, strict=True))
    if source.annotations:
        frame.attrs["annotations"] = _Shared(
            (name, dict(zip(source.samples, cells, strict=True)))
            for name, cells in source.annotations.items()
        )
    return frame


class _Shared(dict[str, Any]):
    """pandas copies a frame's `attrs` deeply at every operation, which would be slow for these."""

    def __deepcopy__(self, memo: object) -> "_Shared":
        return self


def _listed(names: object) -> list[object]:
    if isinstance(names, Iterable) and not isinstance(names, str):
        return [*names]
    return [] if names is None else [names]

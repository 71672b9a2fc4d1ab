"""An input file seen as an expression matrix: which of it is samples, and which is features."""

import logging
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from tilewise.correlate import ids
from tilewise.correlate.settings import SplitSettings
from tilewise.correlate.transforms import check_domain
from tilewise.errors import InputError, quoted, some
from tilewise.text.strips import read_strips
from tilewise.text.table import Table, find_table

log = logging.getLogger(__name__)


class Expression:
    """An input file, read once. The ids of its rows are complete when `rows` is exhausted."""

    def __init__(self, path: Path, settings: SplitSettings) -> None:
        self.path, self.settings = path, settings
        self.table = find_table(path, settings.decimal)
        if self.table.titles:
            log.info(f"{path}: skipped the text above the header on line {self.table.header_line}")
        self.columns = _value_columns(self.table, settings.ignore_columns)
        self.row_lines: list[int] = []
        self.row_ids: list[str] = []
        column_ids = [self.table.names[i] for i in self.columns]
        if settings.samples_in == "columns":
            self.samples, self.features = column_ids, self.row_ids
            ids.check_samples(self.samples, self.place_of_sample)
        else:
            self.samples, self.features = self.row_ids, column_ids

    def place_of_sample(self, i: int) -> str:
        if self.settings.samples_in == "rows":
            return f"{self.path}, line {self.row_lines[i]}"
        return f"{self.path}, line {self.table.header_line}, column {self.columns[i] + 1}"

    def rows(self, threads: int) -> Iterator[np.ndarray]:
        for strip in read_strips(self.table, self.columns, threads):
            self.row_ids += strip.ids
            self.row_lines += strip.lines.tolist()
            yield check_domain(strip, self.settings.transform).values
        if not self.row_ids:
            raise InputError(
                f"{self.path}, line {self.table.header_line}: no rows follow the header; "
                "give a table with numbers in it"
            )
        if self.settings.samples_in == "rows":
            ids.check_samples(self.samples, self.place_of_sample)
        ids.report_repeats(self.path, self.features, renamed=self.settings.between == "features")


def _value_columns(table: Table, ignore: list[str]) -> list[int]:
    ignored: set[int] = set()
    for pattern in ignore:
        matches = {
            i for i, name in enumerate(table.names) if name == pattern or fnmatchcase(name, pattern)
        }
        if not matches:
            examples = some([quoted(name) for name in table.names])
            raise InputError(
                f"{table.path}, line {table.header_line}: no column matches {quoted(pattern)}; "
                f"correct ignore_columns, using names such as {examples}"
            )
        ignored |= matches
    columns = [i for i in range(1, len(table.names)) if i not in ignored]
    if not columns:
        raise InputError(f"{table.path}: ignore_columns leaves no column of values; narrow it")
    return columns

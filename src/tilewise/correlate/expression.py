"""An input file seen as an expression matrix: which of it is samples, and which is features."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from tilewise.correlate import ids
from tilewise.correlate.annotations import (
    KNOWN,
    TEXT,
    assign_roles,
    declared_rows,
    is_annotation_row,
)
from tilewise.correlate.settings import SplitSettings
from tilewise.correlate.transforms import check_domain
from tilewise.errors import InputError, quoted
from tilewise.text.convert import as_text
from tilewise.text.header import is_value
from tilewise.text.strips import Strip, read_strips
from tilewise.text.table import find_table

_MOST_NUMBERS_IN_TEXT = 0.2  # A column with more may be a sample, so it is never set aside unasked.


class Expression:
    """An input file, read once. What concerns its rows is known when `rows` is exhausted."""

    def __init__(self, path: Path, settings: SplitSettings, scratch: Path) -> None:
        self.path, self.settings = path, settings
        whole = find_table(path, settings.decimal, as_text(path, settings.sheet, scratch))
        self.roles = assign_roles(whole, settings)
        self.table = whole.without_rows(len(self.roles.leading_rows))
        self.columns = self.roles.values
        self.rows_aside = [(row.line, row.cells[0], why) for row, why in self.roles.leading_rows]
        self.row_lines: list[int] = []
        self.row_ids: list[str] = []
        self.id_column = self.roles.ids[0]
        self.missing = 0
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
        labels: list[list[str]] = [[] for _ in self.roles.ids]
        tallies = np.zeros((2, len(self.table.names)), int)
        for strip in read_strips(self.table, self.columns, threads, self.roles.ids):
            tallies += strip.tallies
            strip = self._without_annotation_rows(strip)
            for column, more in zip(labels, strip.labels, strict=True):
                column += more
            self.row_lines += strip.lines.tolist()
            self.missing += int(np.count_nonzero(np.isnan(strip.values)))
            if len(strip.values):
                yield check_domain(strip, self.settings.transform).values
        self._check_rows_exist()
        self._check_complete()

        unique = (i for i, column in enumerate(labels) if len(set(column)) == len(column))
        chosen = next(unique, 0)
        self.id_column = self.roles.ids[chosen]
        self._check_text_columns(*tallies)
        self.row_ids += labels[chosen]
        if self.settings.samples_in == "rows":
            ids.check_samples(self.samples, self.place_of_sample)
        ids.report_repeats(self.path, self.features, renamed=self.settings.between == "features")

    def _without_annotation_rows(self, strip: Strip) -> Strip:
        """Counters such as HTSeq's stand anywhere among the features."""
        names = strip.labels[0] if self.settings.samples_in == "columns" else []
        found = [i for i, name in enumerate(names) if is_annotation_row(name)]
        if not found:
            return strip
        self.rows_aside += [(int(strip.lines[i]), names[i], KNOWN) for i in found]
        kept = np.delete(np.arange(len(names)), found)
        labels = [[column[i] for i in kept] for column in strip.labels]
        return replace(strip, labels=labels, lines=strip.lines[kept], values=strip.values[kept])

    def _check_rows_exist(self) -> None:
        if self.row_lines:
            return
        remedy = "give a table with numbers in it"
        if self.table.names[0] == "ID_REF":
            remedy = "this GEO series keeps its values in supplementary files, so give one of those"
        raise InputError(
            f"{self.path}, line {self.table.header_line}: no rows of numbers follow the header; "
            + remedy
        )

    def _check_complete(self) -> None:
        """GCT and GEO files say where they end. A compressed one that is cut fails earlier."""
        place = f"{self.path}, line {self.row_lines[-1]}"
        rows = len(self.row_lines) + sum(
            line > self.table.before_body.line for line, *_ in self.rows_aside
        )
        if (declared := declared_rows(self.table)) not in (None, rows):
            raise InputError(
                f"{place}: the file has {rows:,} rows, but its second line says {declared:,}; "
                "copy it again or, if you edited it, correct that line"
            )
        with self.table.text.open("rb") as file:
            is_geo = file.read(7) == b"!Series"
            file.seek(max(self.table.text.stat().st_size - (1 << 16), 0))
            if is_geo and b"!series_matrix_table_end" not in file.read():
                raise InputError(f"{place}: !series_matrix_table_end is missing; download it again")

    def _check_text_columns(self, numbers: np.ndarray, words: np.ndarray) -> None:
        for i, why in self.roles.set_aside.items():
            share = numbers[i] / max(numbers[i] + words[i], 1)
            if why == TEXT and i not in (0, self.id_column) and share > _MOST_NUMBERS_IN_TEXT:
                row = next(
                    row for row in self.table.head if not all(map(is_value, row.cells[i : i + 1]))
                )
                raise InputError(
                    f"{self.path}, line {row.line}, column {quoted(self.table.names[i])}: "
                    f"{quoted(row.cells[i])} is not a number, but {numbers[i]:,} other cells are; "
                    "correct it, write NA, or list the column under ignore_columns"
                )

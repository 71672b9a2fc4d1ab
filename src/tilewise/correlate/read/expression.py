"""An input file seen as an expression matrix: which of it is samples, and which is features."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tilewise.correlate.read import ids
from tilewise.correlate.read.roles import (
    KNOWN,
    TEXT,
    assign_roles,
    check_ignored,
    is_annotation_row,
)
from tilewise.correlate.read.settings import ReadSettings
from tilewise.io.header import is_value
from tilewise.io.parts import Part
from tilewise.io.table import find_table
from tilewise.runtime.errors import InputError, quoted

if TYPE_CHECKING:
    from tilewise.io.rows import Rows

_MOST_NUMBERS_IN_TEXT = 0.2  # A column with more may be a sample, so it is never set aside unasked.


@dataclass
class RowLabels:
    """This is all that is learnt from reading rows, but for their values."""

    labels: list[list[str]]  # For each field that may hold the ids
    tallies: np.ndarray
    lines: list[int] = field(default_factory=list)
    aside: list[tuple[int, str, str]] = field(default_factory=list)  # Line, name and reason
    missing: int = 0
    line_count: int = 0

    def extend(self, later: "RowLabels", shift: int = 0) -> None:
        """`shift` is added to the later rows' line numbers."""
        for column, more in zip(self.labels, later.labels, strict=True):
            column += more
        self.tallies += later.tallies
        self.lines += [line + shift for line in later.lines]
        self.aside += [(line + shift, name, why) for line, name, why in later.aside]
        self.missing += later.missing
        self.line_count += later.line_count


class ExpressionFile:
    """The header is read at once. The rows are known after `read`, of every part, and `finish`."""

    def __init__(
        self, path: Path, text: Path, settings: ReadSettings, *, joined: bool = False
    ) -> None:
        """`text` is the file as `as_text` gives it."""
        self.path, self.settings = path, settings
        whole = find_table(path, settings.decimal, text)
        self.roles = assign_roles(whole, settings)
        if not joined:
            check_ignored([whole], settings.ignore_columns)
        self.table = whole.without_rows(len(self.roles.leading_rows))
        self.lacks_end_mark = _lacks_end_mark(whole.text)
        self.columns = self.roles.values
        self.rows = RowLabels([[] for _ in self.roles.ids], np.zeros((2, len(whole.names)), int))
        self.row_ids: list[str] = []
        self.id_column = self.roles.ids[0]
        column_ids = [self.table.names[i] for i in self.columns]
        if settings.samples_in == "columns":
            self.samples, self.features = column_ids, self.row_ids
            ids.check_samples(self.samples, self.place_of_sample)
        else:
            self.samples, self.features = self.row_ids, column_ids

    @property
    def rows_aside(self) -> list[tuple[int, str, str]]:
        leading = [(row.line, row.cells[0], why) for row, why in self.roles.leading_rows]
        return leading + self.rows.aside

    def place_of_sample(self, i: int) -> str:
        return self._place(i, self.settings.samples_in)

    def place_of_feature(self, i: int) -> str:
        return self._place(i, "rows" if self.settings.samples_in == "columns" else "columns")

    def _place(self, i: int, among: str) -> str:
        if among == "rows":
            return f"{self.path}, line {self.rows.lines[i]}"
        return f"{self.path}, line {self.table.header_line}, column {self.columns[i] + 1}"

    def read(self, threads: int, part: int = 0, parts: int = 1) -> Iterator["Rows"]:
        """Yield the rows of numbers in one of so many parts of the file."""
        from tilewise.io.rows import read_rows  # Joining the parts does without numba.

        for whole in read_rows(
            Part.of(self.table, part, parts), self.columns, threads, self.roles.ids
        ):
            rows, aside = self._without_annotation_rows(whole)
            missing = int(np.count_nonzero(np.isnan(rows.values)))
            lines = rows.lines.tolist()
            self.rows.extend(
                RowLabels(rows.labels, rows.tallies, lines, aside, missing, rows.line_count)
            )
            if lines:
                yield rows

    def finish(self, later_parts: Iterable[RowLabels] = ()) -> None:
        """Choose the ids, and make the checks that take every row."""
        for rows in later_parts:
            self.rows.extend(rows, shift=self.rows.line_count)
        self._check_rows_exist()
        self._check_complete()

        labels = self.rows.labels
        chosen = next((i for i, column in enumerate(labels) if len(set(column)) == len(column)), 0)
        self.id_column = self.roles.ids[chosen]
        self._check_text_columns(*self.rows.tallies)
        self.row_ids += labels[chosen]
        if self.settings.samples_in == "rows":
            ids.check_samples(self.samples, self.place_of_sample)

    def _without_annotation_rows(self, rows: "Rows") -> tuple["Rows", list[tuple[int, str, str]]]:
        """Counters such as HTSeq's stand anywhere among the features."""
        names = rows.labels[0] if self.settings.samples_in == "columns" else []
        found = [i for i, name in enumerate(names) if is_annotation_row(name)]
        if not found:
            return rows, []
        aside = [(int(rows.lines[i]), names[i], KNOWN) for i in found]
        kept = np.delete(np.arange(len(names)), found)
        labels = [[column[i] for i in kept] for column in rows.labels]
        return replace(rows, labels=labels, lines=rows.lines[kept], values=rows.values[kept]), aside

    def _check_rows_exist(self) -> None:
        if self.rows.lines:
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
        place = f"{self.path}, line {self.rows.lines[-1]}"
        rows = len(self.rows.lines) + len(self.rows.aside)
        if (declared := next(iter(self.table.gct_sizes), rows)) != rows:
            raise InputError(
                f"{place}: the file has {rows:,} rows, but its second line says {declared:,}; "
                "copy it again or, if you edited it, correct that line"
            )
        if self.lacks_end_mark:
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


def _lacks_end_mark(text: Path) -> bool:
    with text.open("rb") as file:
        is_geo = file.read(7) == b"!Series"
        file.seek(max(text.stat().st_size - (1 << 16), 0))
        return is_geo and b"!series_matrix_table_end" not in file.read()

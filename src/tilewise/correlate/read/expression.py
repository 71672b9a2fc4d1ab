"""A table seen as an expression matrix: which of it is samples, and which is features."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from tilewise.correlate.read import embedded, ids
from tilewise.correlate.read.description import describe_table
from tilewise.correlate.read.formats import OTHER_ROWS
from tilewise.correlate.read.roles import KNOWN, TEXT, assign_roles
from tilewise.correlate.read.settings import ReadSettings
from tilewise.correlate.read.source import Source, Summaries, Values
from tilewise.io.lines import estimate_lines
from tilewise.io.outline import Outline
from tilewise.io.parts import Part
from tilewise.io.spelling import is_number, is_value
from tilewise.io.summaries import find_summaries
from tilewise.runtime.errors import InputError, quoted

if TYPE_CHECKING:
    from tilewise.io.rows import Rows

_MOST_NUMBERS_IN_TEXT = 0.2  # A column with more may be a sample, so it is never set aside unasked.
_PROBES, _MOST_ANNOTATIONS = 10, 200


@dataclass
class _RowLabels:
    """This is all that is learnt from reading rows, but for most of their values."""

    labels: list[list[str]]  # For each field that is read as text
    tallies: np.ndarray
    probes: list[np.ndarray] = field(default_factory=list)  # A few columns, to find totals by
    lines: list[int] = field(default_factory=list)
    aside: list[tuple[int, str, str]] = field(default_factory=list)  # Line, name and reason
    line_count: int = 0

    def extend(self, later: Self, shift: int = 0) -> None:
        """`shift` is added to the later rows' line numbers."""
        for column, more in zip(self.labels, later.labels, strict=True):
            column += more
        self.tallies += later.tallies
        self.probes += later.probes
        self.lines += [line + shift for line in later.lines] if shift else later.lines
        self.aside += [(line + shift, name, why) for line, name, why in later.aside]
        self.line_count += later.line_count


class ExpressionFile(Source):
    def __init__(self, table: Outline, settings: ReadSettings, summaries: Summaries) -> None:
        """`summaries` are the rows that an earlier reading has shown to be no data."""
        super().__init__(table.path, settings.samples_in)
        self.roles, self.summaries = assign_roles(table, settings), summaries
        self.table, self.columns = self.roles.table, self.roles.values
        self.column_ids = [self.table.names[i] for i in self.columns]
        self.id_column: int | None = None
        self.symbol_column: int | None = None
        self.lacks_end_mark = _lacks_end_mark(table.text)
        self.label_fields = [*dict.fromkeys(self.roles.ids + self.roles.symbols)]
        if self.samples_in == "columns":
            ids.check_samples(self.samples, self.place_of_sample)
            self.annotations = embedded.of_columns(table, self.roles)
        else:
            texts = [i for i, why in sorted(self.roles.set_aside.items()) if why == TEXT]
            self.label_fields = [*dict.fromkeys(self.label_fields + texts[:_MOST_ANNOTATIONS])]
        self.rows = _RowLabels(
            [[] for _ in self.label_fields], np.zeros((2, len(table.names)), int)
        )

    def estimate_rows(self) -> int:
        if self.table.separator:
            return estimate_lines(self.table.text, self.table.newline)
        from tilewise.io.parquet import count_rows

        return count_rows(self.path)

    def place_of_sample(self, i: int) -> str:
        return self._place(i, self.samples_in)

    def place_of_feature(self, i: int) -> str:
        return self._place(i, "rows" if self.samples_in == "columns" else "columns")

    def finish(self, later_parts: Iterable[Self] = ()) -> Summaries:
        for part in later_parts:
            self.rows.extend(part.rows, shift=self.rows.line_count)
            self.row_count, self.missing = (
                self.row_count + part.row_count,
                self.missing + part.missing,
            )
        self._check_rows_exist()
        self._check_complete()
        labels = dict(zip(self.label_fields, self.rows.labels, strict=True))
        if not self.summaries and (summaries := self._find_summaries(labels)):
            return summaries

        self.id_column, self.row_ids = ids.choose(
            {i: labels[i] for i in self.roles.ids}, self.rows.lines, self.samples_in == "columns"
        )
        self._check_text_columns(labels)
        if self.samples_in == "rows":
            ids.check_samples(self.samples, self.place_of_sample)
            named = (
                (self.table.names[i], cells) for i, cells in labels.items() if i != self.id_column
            )
            self.annotations = embedded.with_unique_names(named)
        elif others := [i for i in self.roles.symbols if labels[i] != self.row_ids]:
            self.symbol_column = others[0]
            self.symbols = ["" if cell in ids.BLANKS else cell for cell in labels[others[0]]]
        return {}

    def _read(self, threads: int, part: int, parts: int) -> Iterator[Values]:
        from tilewise.io.rows import read_rows  # Joining the parts does without numba.

        probes = np.unique(np.linspace(0, len(self.columns) - 1, _PROBES).astype(int))
        span = Part.of(self.table, part, parts)
        for whole in read_rows(span, self.columns, threads, self.label_fields):
            rows, aside = self._without_other_rows(whole)
            probed, lines = [rows.values[:, probes]], rows.lines.tolist()
            self.rows.extend(
                _RowLabels(rows.labels, rows.tallies, probed, lines, aside, rows.line_count)
            )
            if self.roles.zero_is_missing:
                rows.values[rows.values == 0] = np.nan
            yield Values(rows.values, rows.place)

    def _details(self) -> list[str]:
        leading = [(row.line, row[0], why) for row, why in self.roles.leading_rows]
        return describe_table(
            self.roles, self.id_column, self.symbol_column, leading + self.rows.aside
        )

    def _place(self, i: int, among: str) -> str:
        if among == "rows":
            return Part.of(self.table).place(self.rows.lines[i])
        return f"{self.table.place}, column {self.columns[i] + 1}"

    def _without_other_rows(self, rows: "Rows") -> tuple["Rows", list[tuple[int, str, str]]]:
        """Counters such as HTSeq's stand anywhere among the features, and so may comments."""
        names = rows.labels[0] if rows.labels else [""] * len(rows.lines)
        found = {
            i: "a comment" if name[0] in "#!" else KNOWN
            for i, name in enumerate(names)
            if (self.samples_in == "columns" and OTHER_ROWS.fullmatch(name))
            or (name.startswith(("#", "!")) and np.isnan(rows.values[i]).all())
        }
        if self.summaries:
            found |= {i: why for i, n in enumerate(rows.lines) if (why := self.summaries.get(n))}
        if not found:
            return rows, []
        aside = [(int(rows.lines[i]), names[i], why) for i, why in sorted(found.items())]
        kept = np.delete(np.arange(len(names)), [*found])
        labels = [[column[i] for i in kept] for column in rows.labels]
        return replace(rows, labels=labels, lines=rows.lines[kept], values=rows.values[kept]), aside

    def _find_summaries(self, labels: dict[int, list[str]]) -> Summaries:
        names = next(iter(labels.values()), [" "] * len(self.rows.lines))
        found, unproven = find_summaries(names, np.concatenate(self.rows.probes))
        self.rows.probes = []
        lines = self.rows.lines
        return {lines[i]: f"the {kind} of other rows" for i, kind in found.items()} | {
            lines[i]: "a total, above every other row" for i in unproven
        }

    def _check_rows_exist(self) -> None:
        if self.rows.lines:
            return
        remedy = "give a table with numbers in it"
        if self.table.names[0] == "ID_REF":
            remedy = "this GEO series keeps its values in supplementary files, so give one of those"
        raise InputError(f"{self.table.place}: no rows of numbers follow the header; {remedy}")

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

    def _check_text_columns(self, labels: dict[int, list[str]]) -> None:
        numbers, words = self.rows.tallies
        for i in self.roles.doubtful_text:
            if i in labels and i != self.id_column:
                numbers[i] = sum(map(is_number, labels[i]))
                words[i] = sum(not is_value(cell) for cell in labels[i])
            if numbers[i] > _MOST_NUMBERS_IN_TEXT * (numbers[i] + words[i]):
                row = next(
                    (row for row in self.table.head if not is_value(row[i])), self.table.head[0]
                )
                raise InputError(
                    f"{self.path}, line {row.line}, column {quoted(self.table.names[i])}: "
                    f"{quoted(row[i])} is not a number, but {numbers[i]:,} other cells are; "
                    "correct it, write NA, or list the column under ignore_columns"
                )


def _lacks_end_mark(text: Path) -> bool:
    with text.open("rb") as file:
        is_geo = file.read(7) == b"!Series"
        file.seek(max(text.stat().st_size - (1 << 16), 0))
        return is_geo and b"!series_matrix_table_end" not in file.read()

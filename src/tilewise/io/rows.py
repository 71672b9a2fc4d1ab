"""A table's rows as numbers with labels, parsed on threads and handed on in order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tilewise.io import parquet, scan
from tilewise.io.cells import (
    MAX_ROW_BYTES,
    Buffers,
    Cells,
    chosen,
    in_plain_digits,
    matches,
    open_quote,
    ragged_row,
    to_floats,
)
from tilewise.io.limits import LARGEST, explain_size, too_large
from tilewise.io.lines import Lines, to_bytes
from tilewise.io.outline import Outline
from tilewise.io.parts import Part
from tilewise.io.spelling import Spelling, is_number
from tilewise.runtime.errors import InputError, quoted
from tilewise.runtime.progress import Progress
from tilewise.runtime.threads import ordered_map


@dataclass(frozen=True)
class Rows:
    """These are consecutive rows of a table. Every value is finite, or NaN for missing."""

    part: Part
    columns: Sequence[int]  # The fields that `values` holds
    labels: list[list[str]]  # The text of each field that was asked for as a label
    lines: np.ndarray
    values: np.ndarray
    tallies: np.ndarray  # For each other field, how many cells are numbers, and how many text
    line_count: int  # With the blank ones

    def place(self, row: int, column: int) -> str:
        name = self.part.table.names[self.columns[column]]
        label = f"row {quoted(self.labels[0][row])}, " if self.labels else ""
        return f"{self.part.place(self.lines[row])}, {label}column {quoted(name)}"


@dataclass(frozen=True)
class _Parsed:
    """These are the rows and faults of a run of lines, whose numbers are not known yet."""

    lines: Lines
    is_last: bool
    scan: scan.Scan
    row_lines: np.ndarray
    values: np.ndarray
    labels: list[list[str]]
    tallies: np.ndarray
    refused: tuple[int, str] | None  # The first cell that is not acceptable, and its text


@dataclass(frozen=True)
class _Parser:
    table: Outline
    modes: np.ndarray
    labels: Sequence[int]
    buffers: Buffers = field(default_factory=Buffers)

    def parse(self, lines: Lines, is_last: bool) -> _Parsed:
        cells = Cells.of(self.table, lines, is_last, self.modes, self.buffers)
        rows, refused = cells.scan.rows, None
        values = cells.values[: rows * cells.width]
        if (cells.seen[self.modes == scan.MEASURED] & scan.OTHER).any():
            odd = np.flatnonzero(cells.states[: values.size].view(np.int8) > 0)
            strings = cells.strings(values[odd], cells.states[odd])
            values[odd], bad = _to_numbers(strings, self.table.spelling)
            refused = None if bad is None else (int(odd[bad]), strings[bad].as_py())
        tallies, labels = np.zeros((2, len(self.modes)), int), []
        for i in np.flatnonzero(self.modes == scan.TYPED).tolist():
            states = cells.column(i)[1]
            tallies[:, i] = [np.count_nonzero(states == s) for s in (scan.NUMBER, scan.OTHER)]
        for i in self.labels:
            labels.append([*map(str.strip, cells.strings(*cells.column(i)).to_pylist())])
        found = cells.lines[:rows], values.reshape(rows, cells.width), labels, tallies, refused
        return _Parsed(lines, is_last, cells.scan, *found)


def read_rows(
    part: Part, columns: Sequence[int], threads: int, labels: Sequence[int] = (0,)
) -> Iterator[Rows]:
    """Yield the fields `columns` of each row as numbers, and the fields `labels` as text."""
    table = part.table
    if not table.separator:
        yield from _from_parquet(part, columns, labels)
        return
    modes = np.full(len(table.names), scan.TYPED, np.uint8)
    modes[columns], modes[list(labels)] = scan.MEASURED, scan.VERBATIM
    parser, progress = (
        _Parser(table, modes, labels),
        Progress(f"reading {table.path}", part.size, "bytes"),
    )

    runs = ((lines, not later) for lines, later in pairwise(chain(part.lines(), [b""])))
    line, left_over = table.first_line, b""
    for parsed in ordered_map(lambda run: parser.parse(*run), runs, threads):
        progress.advance(len(parsed.lines))
        if left_over:  # It did not start at a row after all, but within a quoted cell.
            parsed = parser.parse(left_over + to_bytes(parsed.lines), parsed.is_last)
        found, lines = parsed.scan, line + parsed.row_lines
        rows = Rows(part, columns, parsed.labels, lines, parsed.values, parsed.tallies, found.lines)
        line += found.lines
        if parsed.refused:
            raise _bad_cell(rows, *parsed.refused)
        if found.ragged:
            raise ragged_row(part.place(line), found.ragged, table)
        is_open = found.consumed < len(parsed.lines)
        left_over = to_bytes(parsed.lines)[found.consumed :] if is_open else b""
        if is_open and (parsed.is_last or len(left_over) > MAX_ROW_BYTES):
            raise open_quote(part.place(line))
        yield rows


def _from_parquet(part: Part, columns: Sequence[int], labels: Sequence[int]) -> Iterator[Rows]:
    table, line, skipped = part.table, part.table.first_line, part.table.start
    spelt = [(at, i) for at, i in enumerate(columns) if not table.is_numeric[i]]
    tallies = np.zeros((2, len(table.names)), int)
    for batch in parquet.read_batches(table.path) if part.stop is None else ():
        batch, skipped = batch.slice(min(skipped, len(batch))), max(skipped - len(batch), 0)
        refused = None
        for at, i in spelt:
            strings = pc.fill_null(batch.column(i).cast(pa.string()), "")
            numbers, bad = _to_numbers(strings, table.spelling)
            batch = batch.set_column(i, table.names[i], pa.array(numbers))
            refused = refused if bad is None else (bad * len(columns) + at, strings[bad].as_py())
        values = parquet.to_matrix(batch, columns)
        texts = [parquet.to_texts(batch.column(i)) for i in labels]
        rows = Rows(part, columns, texts, line + np.arange(len(batch)), values, tallies, len(batch))
        if refused or (refused := too_large(values)):
            raise _bad_cell(rows, *refused)
        line += len(batch)
        yield rows


def _to_numbers(strings: pa.Array, spelling: Spelling) -> tuple[np.ndarray, int | None]:
    """Convert the cells that the scanner declined, and return the first that is not acceptable."""
    strings = pc.utf8_trim_whitespace(strings)
    values, is_present = np.full(len(strings), np.nan), ~matches(strings, spelling.missing)
    present = chosen(strings, is_present)
    are_numbers = matches(present, spelling.number())
    numbers = in_plain_digits(chosen(present, are_numbers), spelling)
    values[np.flatnonzero(is_present)[are_numbers]] = to_floats(numbers)
    refused = is_present & ~(np.abs(values) <= LARGEST)
    return values, int(refused.argmax()) if refused.any() else None


def _bad_cell(rows: Rows, index: int, cell: str) -> InputError:
    row, column = divmod(index, rows.values.shape[1])
    if not np.isnan(value := rows.values[row, column]):
        fault = explain_size(value)
    elif is_number(cell):
        mark = rows.part.table.spelling.decimal
        fault = f"is not a number with {mark!r} as its decimal mark; correct it, or set decimal"
    else:
        fault = "is not a number; correct it, write NA, or list the column under ignore_columns"
    return InputError(f"{rows.place(row, column)}: {quoted(cell)} {fault}")

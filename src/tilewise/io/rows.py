"""Parse a table's rows on threads, and hand them on in order, a few at a time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tilewise.io.decimals import PADDING
from tilewise.io.files import decode
from tilewise.io.header import MISSING
from tilewise.io.lines import Lines, load
from tilewise.io.parts import Part
from tilewise.io.scan import FIRST_LABEL, IGNORED, UNCLOSED_QUOTE, Scan, scan
from tilewise.io.table import Table
from tilewise.runtime.errors import InputError, counted, quoted
from tilewise.runtime.progress import Progress
from tilewise.runtime.threads import ordered_map

LARGEST = 1e100  # Sums of squares of such values are still far from overflow.

_MISSING = f"^({'|'.join(map(re.escape, MISSING))})$"
_NUMBER = r"^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"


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
        where = f"row {quoted(self.labels[0][row])}, column {quoted(name)}"
        return f"{self.part.place(self.lines[row])}, {where}"


@dataclass(frozen=True)
class _Parsed:
    """These are the rows and faults of a run of lines, whose numbers are not known yet."""

    size: int
    scan: Scan
    labels: list[list[str]]
    refused: int | None  # The first odd cell that is not acceptable


def read_rows(
    part: Part, columns: Sequence[int], threads: int, labels: Sequence[int] = (0,)
) -> Iterator[Rows]:
    """Yield the fields `columns` of each row as numbers, and the fields `labels` as text."""
    table = part.table
    slots = np.full(len(table.names), IGNORED, np.int32)
    slots[columns], slots[list(labels)] = (
        np.arange(len(columns)),
        FIRST_LABEL - np.arange(len(labels)),
    )
    progress = Progress(f"reading {table.path}", part.size, "bytes")

    first_line = table.before_body.line + 1
    for parsed in ordered_map(partial(_parse, table, slots), part.lines(), threads):
        found, lines = parsed.scan, first_line + parsed.scan.lines
        rows = Rows(
            part, columns, parsed.labels, lines, found.values, found.tallies, found.line_count
        )
        first_line += found.line_count
        if parsed.refused is not None:
            raise _bad_cell(rows, found, parsed.refused)
        if found.ragged:
            raise _ragged_row(part, first_line, found.ragged)
        progress.advance(parsed.size)
        yield rows


def _load(table: Table, lines: Lines) -> tuple[np.ndarray, int]:
    """Return the text as the scanner needs it, and its size without the padding."""
    text, size = load(lines, 1 + PADDING), len(lines)
    text[size] = ord(table.newline)
    return text, size + int(text[size - 1] != text[size])


def _parse(table: Table, slots: np.ndarray, lines: Lines) -> _Parsed:
    text, size = _load(table, lines)
    found = scan(text, size, ord(table.separator), ord(table.decimal), ord(table.newline), slots)
    labels = [_texts(text.data, spans) for spans in found.label_spans.transpose(1, 0, 2).tolist()]
    return _Parsed(size, found, labels, _convert_odd_cells(found) if len(found.odd_cells) else None)


def _convert_odd_cells(found: Scan) -> int | None:
    """Fill in the cells that the scanner declined, and return the first that is not acceptable."""
    buffers = [None, pa.py_buffer(found.odd_offsets), pa.py_buffer(found.odd_text)]
    cells = pa.Array.from_buffers(pa.string(), len(found.odd_cells), buffers)
    cells = pc.ascii_lower(pc.ascii_trim_whitespace(cells))
    numbers = present = pc.invert(pc.match_substring_regex(cells, _MISSING))
    try:
        converted = cells.filter(numbers).cast(pa.float64())
    except pa.ArrowInvalid:
        numbers = pc.match_substring_regex(cells, _NUMBER)
        converted = cells.filter(numbers).cast(pa.float64())

    values = np.full(len(cells), np.nan)
    values[_to_mask(numbers)] = np.from_dlpack(converted)
    found.values.reshape(-1)[found.odd_cells] = values
    refused = _to_mask(present) & ~(np.abs(values) <= LARGEST)
    return int(refused.argmax()) if refused.any() else None


def _to_mask(flags: pa.Array) -> np.ndarray:
    return np.from_dlpack(flags.cast(pa.uint8())).view(bool)


def _texts(text: memoryview, spans: list[list[int]]) -> list[str]:
    joined = decode(b"\n".join([text[start:stop] for start, stop in spans]))
    return [cell.strip() for cell in joined.replace('""', '"').split("\n")] if spans else []


def _bad_cell(rows: Rows, found: Scan, odd: int) -> InputError:
    row, column = divmod(int(found.odd_cells[odd]), rows.values.shape[1])
    raw = found.odd_text[found.odd_offsets[odd] : found.odd_offsets[odd + 1]].tobytes()
    mark = rows.part.table.decimal
    cell = raw.decode(errors="replace").translate(str.maketrans(mark + ".", "." + mark))
    value = rows.values[row, column]
    if value == -np.inf:
        fault = "is infinite; if it is the log of zero, use log2(x + 1), or else write NA"
    elif value == np.inf:
        fault = "is infinite; correct it, or write NA"
    elif not np.isnan(value):
        fault = f"is beyond the limit of {LARGEST:g}; rescale the data, or write NA"
    elif cell.strip("+-").replace(",", "").replace(".", "").isdigit():
        fault = f"is not a number with {mark!r} as its decimal mark; correct it, or set decimal"
    else:
        fault = "is not a number; correct it, write NA, or list the column under ignore_columns"
    return InputError(f"{rows.place(row, column)}: {quoted(cell)} {fault}")


def _ragged_row(part: Part, line: int, fields: int) -> InputError:
    table, place = part.table, part.place(line)
    if fields == UNCLOSED_QUOTE:
        return InputError(
            f"{place}: a quote is not closed; close it, and keep each row on one line"
        )
    return InputError(
        f"{place}: the row has {counted(fields, 'field')}, but the header on line "
        f"{table.header_line} calls for {len(table.names):,}; "
        "give it an id, and one value or NA for each column"
    )

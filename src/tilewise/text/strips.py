"""Parse a table's rows on threads, and hand them on in order, a strip at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tilewise import arrow
from tilewise.errors import InputError, counted, quoted
from tilewise.parallel import ordered_map
from tilewise.progress import Progress
from tilewise.text import chunks
from tilewise.text.body import Body
from tilewise.text.decimals import PADDING
from tilewise.text.files import decode
from tilewise.text.header import MISSING
from tilewise.text.scan import FIRST_LABEL, IGNORED, UNCLOSED_QUOTE, Scan, scan
from tilewise.text.table import Table

LARGEST = 1e100  # Sums of squares of such values are still far from overflow.

_NUMBER = r"^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"


@dataclass(frozen=True)
class Strip:
    """Consecutive rows of a table. Every value is finite, or NaN for missing."""

    body: Body
    columns: Sequence[int]  # The fields that `values` holds
    labels: list[list[str]]  # The text of each field that was asked for as a label
    lines: np.ndarray
    values: np.ndarray
    tallies: np.ndarray  # For each other field, how many cells are numbers, and how many text
    line_count: int  # With the blank ones

    def place(self, row: int, column: int) -> str:
        name = self.body.table.names[self.columns[column]]
        where = f"row {quoted(self.labels[0][row])}, column {quoted(name)}"
        return f"{self.body.place(self.lines[row])}, {where}"


@dataclass(frozen=True)
class _Parsed:
    """A chunk's rows and faults. Line numbers are known only once the chunks are back in order."""

    size: int
    scan: Scan
    labels: list[list[str]]
    refused: int | None  # The first odd cell that is not acceptable


def read_strips(
    body: Body, columns: Sequence[int], threads: int, labels: Sequence[int] = (0,)
) -> Iterator[Strip]:
    """The fields `columns` of each row as numbers, and the fields `labels` as text."""
    table = body.table
    slots = np.full(len(table.names), IGNORED, np.int32)
    slots[columns], slots[list(labels)] = (
        np.arange(len(columns)),
        FIRST_LABEL - np.arange(len(labels)),
    )
    progress = Progress(f"reading {table.path}", body.size, "bytes")

    first_line = table.before_body.line + 1
    for parsed in ordered_map(partial(_parse, table, slots), body.chunks(), threads):
        found, lines = parsed.scan, first_line + parsed.scan.lines
        strip = Strip(
            body, columns, parsed.labels, lines, found.values, found.tallies, found.line_count
        )
        first_line += found.line_count
        if parsed.refused is not None:
            raise _bad_cell(strip, found, parsed.refused)
        if found.ragged:
            raise _ragged_row(body, first_line, found.ragged)
        progress.advance(parsed.size)
        yield strip


def _load(table: Table, chunk: chunks.Chunk) -> tuple[np.ndarray, int]:
    """The text as the scanner needs it, and its size without the padding."""
    text, size = chunks.load(chunk, 1 + PADDING), len(chunk)
    text[size] = ord(table.newline)
    return text, size + int(text[size - 1] != text[size])


def _parse(table: Table, slots: np.ndarray, chunk: chunks.Chunk) -> _Parsed:
    text, size = _load(table, chunk)
    found = scan(text, size, ord(table.separator), ord(table.decimal), ord(table.newline), slots)
    labels = [_texts(text.data, spans) for spans in found.label_spans.transpose(1, 0, 2).tolist()]
    return _Parsed(size, found, labels, _convert_odd_cells(found) if len(found.odd_cells) else None)


def _convert_odd_cells(found: Scan) -> int | None:
    """Fill in the cells that the scanner declined, and give the first that is not acceptable."""
    cells = pc.ascii_lower(
        pc.ascii_trim_whitespace(arrow.from_bytes(found.odd_text, found.odd_offsets))
    )
    present = pc.invert(pc.is_in(cells, arrow.from_texts(MISSING)))
    numbers = present
    try:
        converted = cells.filter(numbers).cast(pa.float64())
    except pa.ArrowInvalid:
        numbers = pc.match_substring_regex(cells, _NUMBER)
        converted = cells.filter(numbers).cast(pa.float64())

    values = np.full(len(cells), np.nan)
    values[_to_mask(numbers)] = arrow.to_numbers(converted)
    found.values.reshape(-1)[found.odd_cells] = values
    refused = _to_mask(present) & ~(np.abs(values) <= LARGEST)
    return int(refused.argmax()) if refused.any() else None


def _to_mask(flags: pa.Array) -> np.ndarray:
    return arrow.to_numbers(flags.cast(pa.uint8())).view(bool)


def _texts(text: memoryview, spans: list[list[int]]) -> list[str]:
    joined = decode(b"\n".join([text[start:stop] for start, stop in spans]))
    return [cell.strip() for cell in joined.replace('""', '"').split("\n")] if spans else []


def _bad_cell(strip: Strip, found: Scan, odd: int) -> InputError:
    row, column = divmod(int(found.odd_cells[odd]), strip.values.shape[1])
    raw = found.odd_text[found.odd_offsets[odd] : found.odd_offsets[odd + 1]].tobytes()
    mark = strip.body.table.decimal
    cell = raw.decode(errors="replace").translate(str.maketrans(mark + ".", "." + mark))
    value = strip.values[row, column]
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
    return InputError(f"{strip.place(row, column)}: {quoted(cell)} {fault}")


def _ragged_row(body: Body, line: int, fields: int) -> InputError:
    table, place = body.table, body.place(line)
    if fields == UNCLOSED_QUOTE:
        return InputError(
            f"{place}: a quote is not closed; close it, and keep each row on one line"
        )
    return InputError(
        f"{place}: the row has {counted(fields, 'field')}, but the header on line "
        f"{table.header_line} calls for {len(table.names):,}; "
        "give it an id, and one value or NA for each column"
    )

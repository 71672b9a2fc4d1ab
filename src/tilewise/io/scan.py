"""The compiled pass over a run of lines: cut it into cells, and convert the plain numbers.

Any other cell is only located, and its place is stored where its value would be. So the pass needs
no types in advance, and decides nothing about which cells are valid.
"""

from typing import NamedTuple

import numpy as np
from numba import int64, uint64

from tilewise.io import quotes
from tilewise.io.decimals import read_decimal
from tilewise.runtime.compiling import hot_loop, inlined, kernel, shared_with_python
from tilewise.runtime.intrinsics import load_word

# What is made of a field. A MEASURED one is part of a matrix, which is stored row by row. The
# others are columns: a TYPED one converts only the numbers that a float does justice to, TEXT
# converts none, and VERBATIM keeps NA as well.
MEASURED, TYPED, TEXT, VERBATIM = range(4)
# A cell's state, and with WHOLE and FRACTION the bits of what a field has been seen to hold
NUMBER, MISSING, OTHER, WHOLE, FRACTION = 0, 1, 2, 4, 8

_SPACE, _TAB, _QUOTE, _RETURN, _MINUS, _ZERO, _NINE, _HASH, _BANG, _N, _A = b' \t"\r-09#!NA'
_ONE = np.uint64(1)
_EXACT_DIGITS = 15
_NAN, _CAPITALS = np.uint64(int.from_bytes(b"NAN", "little")), np.uint64(0xDFDFDF)
_UNDECIDED, _QUOTED = quotes.UNDECIDED, 1 << 31  # The latter is a flag in a cell's place.

_end_of_quoted = shared_with_python(quotes.end_of_quoted, quotes.joins_rows, quotes.measure_line)


class Scan(NamedTuple):
    rows: int
    lines: int  # Those consumed
    consumed: int  # Bytes; short of the end at a ragged row, or if a quote is still open
    idle_lines: int  # Blank ones and comments
    ragged: int  # 0, or the number of fields in the row that ended the scan


@kernel
def count_bytes(text: np.ndarray, byte: int) -> int:
    total = 0
    for i in range(len(text)):
        total += text[uint64(i)] == np.uint8(byte)
    return total


@kernel
def scan(
    text: np.ndarray,
    size: int,
    quoting: quotes.Quoting,
    marks: tuple[int, int, int],
    modes: np.ndarray,
    slots: np.ndarray,
    width: int,
    values: np.ndarray,
    states: np.ndarray,
    seen: np.ndarray,
    lines: np.ndarray,
) -> Scan:
    """Parse `text[:size]`, which ends with a newline and is followed by padding.

    `marks` are the separator, decimal mark and newline. `slots` has the cell of each field in the
    first row. The next is `width` further in the matrix, and one further in a column. `states` and
    `seen` start as zeros, and `lines` gets each row's line within the run.
    """
    separator, mark, newline = marks
    places, fields = values.view(np.int64), len(modes)
    at = uint64(0)
    row = line = idle = 0
    while at < uint64(size):
        end = _end_of_idle_line(text, at, separator, newline, fields > 1)
        if end:
            at, line, idle = end, line + 1, idle + 1
            continue

        first, field, filled, breaks, more = int64(at), 0, 0, 1, True
        while more:
            if field < fields and modes[field] == MEASURED:
                into = uint64(slots[field] + row * width)
                at, field = _measured_cells(text, at, separator, mark, modes, field, into, values)
            else:
                at, field = _typed_cells(
                    text, at, separator, mark, modes, slots, field, row, values, seen
                )
            start, stop, at, more, inner = _delimit(text, at, size, quoting, separator, newline)
            if inner < 0:
                return Scan(row, line, first, idle, 0)
            if field >= fields:
                filled = field + 1 if stop > start else filled  # Trailing separators are harmless.
            else:
                cell = slots[field] + row * (width if modes[field] == MEASURED else 1)
                values[cell], kind = _convert(text, start, stop, inner > 0, mark, modes[field])
                if kind == OTHER:
                    places[cell] = int64(start) << 32 | int64(stop) | (_QUOTED if inner else 0)
                seen[field] |= kind
                if kind == OTHER or modes[field] != MEASURED:
                    states[cell] = kind & (MISSING | OTHER)
            field, breaks = field + 1, breaks + max(inner - 1, 0)
        if field < fields or filled:
            return Scan(row, line, first, idle, filled or field)
        lines[row] = line
        row, line = row + 1, line + breaks
    return Scan(row, line, size, idle, 0)


@hot_loop
def _measured_cells(
    text: np.ndarray,
    at: np.uint64,
    separator: int,
    mark: int,
    modes: np.ndarray,
    field: int,
    cell: np.uint64,
    values: np.ndarray,
) -> tuple[np.uint64, int]:
    """Convert cells for as long as each is just a number, as nearly all are, short of the last."""
    while field < len(modes) and modes[uint64(field)] == MEASURED:
        if text[at] == _QUOTE:
            value, end = read_decimal(text, at + _ONE, mark)
            if text[end] != _QUOTE:
                break
            end += _ONE
        else:
            value, end = read_decimal(text, at, mark)
        if value != value:  # It may be empty, or NA.
            end = at + uint64(2 * ((text[at] == _N) & (text[at + _ONE] == _A)))
        if text[end] != separator:
            break
        if separator == _SPACE and (text[end + _ONE] <= _SPACE or end == at):  # These only pad.
            break
        values[cell] = value
        at, field, cell = end + _ONE, field + 1, cell + _ONE
    return at, field


@hot_loop
def _typed_cells(
    text: np.ndarray,
    at: np.uint64,
    separator: int,
    mark: int,
    modes: np.ndarray,
    slots: np.ndarray,
    field: int,
    row: int,
    values: np.ndarray,
    seen: np.ndarray,
) -> tuple[np.uint64, int]:
    """Do the same for columns, and note whether their numbers are whole."""
    while field < len(modes) - 1 and modes[uint64(field)] == TYPED:
        value, stop = read_decimal(text, at, mark)
        if text[stop] != separator or (separator == _SPACE and text[stop + _ONE] <= _SPACE):
            break
        kind = _kind_of_number(text, at, stop, value, seen[uint64(field)])
        if kind == OTHER:
            break
        values[uint64(slots[uint64(field)] + row)] = value
        seen[uint64(field)] |= kind
        at, field = stop + _ONE, field + 1
    return at, field


@inlined
def _kind_of_number(
    text: np.ndarray, start: np.uint64, stop: np.uint64, value: float, seen: int
) -> int:
    """Return OTHER for what a float would not do justice to: 007, and long whole numbers."""
    first = start + uint64(text[start] == _MINUS)
    is_padded = (
        (text[first] == _ZERO) & (text[first + _ONE] >= _ZERO) & (text[first + _ONE] <= _NINE)
    )
    if is_padded or not abs(value) < 10.0**_EXACT_DIGITS:
        return OTHER
    if seen & FRACTION:
        return FRACTION
    while first < stop:
        if not _ZERO <= text[first] <= _NINE:
            return FRACTION
        first += _ONE
    return WHOLE


@inlined
def _convert(
    text: np.ndarray, start: np.uint64, stop: np.uint64, is_quoted: bool, mark: int, mode: int
) -> tuple[float, int]:
    is_na = stop - start == 2 and text[start] == _N and text[start + _ONE] == _A
    if stop == start or (is_na and (mode == MEASURED or not (is_quoted or mode == VERBATIM))):
        return np.nan, MISSING
    if mode == MEASURED and stop - start == 3 and load_word(text, start) & _CAPITALS == _NAN:
        return np.nan, MISSING
    if mode >= TEXT:
        return np.nan, OTHER
    value, end = read_decimal(text, start, mark)
    if end != stop or value != value:
        return np.nan, OTHER
    return value, NUMBER if mode == MEASURED else _kind_of_number(text, start, stop, value, 0)


@inlined
def _is_blank(byte: int, separator: int, newline: int) -> bool:
    blank = (byte == _SPACE) | (byte == _TAB) | (byte == _RETURN)
    return blank and byte != separator and byte != newline


@inlined
def _end_of_idle_line(
    text: np.ndarray, at: np.uint64, separator: int, newline: int, has_columns: bool
) -> np.uint64:
    """Return where the next line starts if this one has only empty cells, or is a comment that
    could not be a row. Otherwise return 0."""
    if has_columns and (text[at] == _HASH or text[at] == _BANG):
        while text[at] != separator and text[at] != newline:
            at += _ONE
    else:
        while text[at] == separator or _is_blank(text[at], 0, newline):
            at += _ONE
        while has_columns and text[at] == _QUOTE and text[at + _ONE] == _QUOTE:
            at += uint64(2)
            while text[at] == separator or _is_blank(text[at], 0, newline):
                at += _ONE
    return at + _ONE if text[at] == newline else uint64(0)


@inlined
def _delimit(
    text: np.ndarray,
    at: np.uint64,
    size: int,
    quoting: quotes.Quoting,
    separator: int,
    newline: int,
) -> tuple[np.uint64, np.uint64, np.uint64, bool, int]:
    """Return a cell's start and stop without blanks and quotes, where the next starts, whether that
    one is in this row, and the lines within its quotes: 0 without any, and -1 if they stay open.
    """
    spaced = separator == _SPACE  # Then any run of blanks is one separator.
    padding = 0 if spaced else separator
    while _is_blank(text[at], padding, newline):
        at += _ONE
    start, stop, lines = at, at, 0
    if text[at] == _QUOTE:
        end, lines = _close_quote(text, at, size, quoting, separator, newline)
        if end == _UNDECIDED:
            return start, stop, at, False, -1
        if lines:
            start, stop, at = start + _ONE, uint64(end - 1), uint64(end)
    while text[at] != separator and text[at] != newline and not (spaced and text[at] == _TAB):
        at += _ONE
    if not lines:
        stop = at
        while stop > start and _is_blank(text[stop - _ONE], padding, newline):
            stop -= _ONE
    if spaced:
        while _is_blank(text[at], padding, newline):
            at += _ONE
        if text[at] != newline:
            return start, stop, at, True, lines
    return start, stop, at + _ONE, text[at] != newline, lines


@inlined
def _close_quote(
    text: np.ndarray,
    quote: np.uint64,
    size: int,
    quoting: quotes.Quoting,
    separator: int,
    newline: int,
) -> tuple[int, int]:
    """Return the place after the closing quote and the lines up to it, or 0 if it is stray."""
    at = quote + _ONE
    while text[at] != _QUOTE and text[at] != newline:
        at += _ONE
    if text[at] == _QUOTE and text[at + _ONE] == separator and text[quote + _ONE] != _TAB:
        return int64(at) + 1, 1  # As nearly always
    end = _end_of_quoted(text, int64(quote), size, separator, newline, quoting)
    lines = int64(end > 0)
    for i in range(int64(at), end):
        lines += text[uint64(i)] == newline
    return end, lines


@kernel
def gather(
    text: np.ndarray, places: np.ndarray, states: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the text of the OTHER cells among these, and an offset for every cell."""
    size = 0
    for row in range(len(states)):
        size += (places[row] & _QUOTED - 1) - (places[row] >> 32) if states[row] == OTHER else 0
    data, offsets = np.empty(size, np.uint8), np.zeros(len(states) + 1, np.int32)
    size = 0
    for row in range(len(states)):
        if states[row] == OTHER:
            at, stop, is_quoted = (
                places[row] >> 32,
                places[row] & _QUOTED - 1,
                places[row] & _QUOTED,
            )
            while at < stop:
                data[size] = text[at]
                at, size = at + 1 + (is_quoted != 0 and text[at] == _QUOTE), size + 1
        offsets[row + 1] = size
    return data[:size], offsets

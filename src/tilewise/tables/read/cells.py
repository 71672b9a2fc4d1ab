"""The compiled pass over a block's text: cut it into cells, and convert the plain numbers.

Any other cell is only located, and its place is stored where its value would be. So the pass needs
no types in advance, and decides none. Unlike the matrix's scanner it fills columns, lets a quoted
cell span lines, and knows no comments.
"""

from typing import NamedTuple

import numpy as np
from numba import int64, uint64

from tilewise.io.decimals import read_decimal
from tilewise.io.scan import count_byte
from tilewise.runtime.compiling import hot_loop, inlined, kernel

# A cell's state, and with WHOLE and FRACTION the bits of what a column has been seen to hold
NUMBER, MISSING, OTHER, WHOLE, FRACTION = 0, 1, 2, 4, 8
STRAY_QUOTE = -1

_SPACE, _TAB, _QUOTE, _RETURN, _MINUS, _ZERO, _NINE, _N, _A = b' \t"\r-09NA'
_ONE = np.uint64(1)
_EXACT_DIGITS = 15


class Scan(NamedTuple):
    rows: int
    lines: int  # Those consumed
    consumed: int  # Bytes; short of the end after a fault, or if the last quote is still open
    blank_rows: int
    fault: int  # 0; or the number of fields in the row that ended the scan, or STRAY_QUOTE


@kernel
def count_bytes(text: np.ndarray, byte: int) -> int:
    return count_byte(text, byte)


@kernel
def scan(
    text: np.ndarray,
    size: int,
    separator: int,
    mark: int,
    newline: int,
    as_text: np.ndarray,
    values: np.ndarray,
    states: np.ndarray,
    seen: np.ndarray,
) -> Scan:
    """Parse `text[:size]`, which ends with a newline and is followed by padding.

    `values` and `states` have a row for each column. `states` and `seen` start as zeros.
    """
    places, width, end = values.view(np.int64), len(seen), uint64(size)
    at = uint64(0)
    row = lines = blank_rows = 0
    while at < end:
        first = at
        while text[at] == separator or _is_blank(text[at], 0, newline):
            at += _ONE
        if text[at] == newline:
            at, lines, blank_rows = at + _ONE, lines + 1, blank_rows + 1
            continue

        at, field, filled, breaks, more = first, 0, 0, 1, True
        while more:
            at, field = _plain_cells(text, at, separator, mark, as_text, field, row, values, seen)
            start, stop, at, inner = _delimit(text, at, end, separator, newline)
            if at >= end:
                return Scan(row, lines, int64(first), blank_rows, 0)
            if text[at] != separator and text[at] != newline:
                return Scan(row, lines, int64(first), blank_rows, STRAY_QUOTE)
            more, at, breaks = text[at] != newline, at + _ONE, breaks + inner
            if field >= width:
                filled = field + 1 if stop > start else filled  # Trailing separators are harmless.
            else:
                value, kind = _convert(text, start, stop, mark, as_text[field])
                seen[field] |= kind
                if kind == OTHER:
                    places[field, row] = int64(start) << 32 | int64(stop)
                else:
                    values[field, row] = value
                states[field, row] = kind & (MISSING | OTHER)
            field += 1
        if field < width or filled:
            return Scan(row, lines, int64(first), blank_rows, filled or field)
        row, lines = row + 1, lines + breaks
    return Scan(row, lines, size, blank_rows, 0)


@hot_loop
def _plain_cells(
    text: np.ndarray,
    at: np.uint64,
    separator: int,
    mark: int,
    as_text: np.ndarray,
    field: int,
    row: int,
    values: np.ndarray,
    seen: np.ndarray,
) -> tuple[np.uint64, int]:
    """Convert cells for as long as each is just a number, short of the last."""
    while field < len(seen) - 1 and not as_text[uint64(field)]:
        value, stop = read_decimal(text, at, mark)
        if text[stop] != separator:
            break
        kind = _kind_of_number(text, at, stop, value, seen[uint64(field)])
        if kind == OTHER:
            break
        values[uint64(field), uint64(row)] = value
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
    text: np.ndarray, start: np.uint64, stop: np.uint64, mark: int, as_text: int
) -> tuple[float, int]:
    """`as_text` is 1 to convert no number, and 2 to keep NA as well."""
    is_na = stop - start == 2 and text[start] == _N and text[start + _ONE] == _A
    if stop > start and text[start] == _QUOTE:
        start, stop = start + _ONE, stop - _ONE
    if stop == start or (is_na and as_text < 2):
        return 0.0, MISSING
    value, end = read_decimal(text, start, mark)
    if as_text or end != stop:
        return 0.0, OTHER
    return value, _kind_of_number(text, start, stop, value, 0)


@inlined
def _is_blank(byte: int, separator: int, newline: int) -> bool:
    blank = (byte == _SPACE) | (byte == _TAB) | (byte == _RETURN)
    return blank and byte != separator and byte != newline


@inlined
def _delimit(
    text: np.ndarray, at: np.uint64, end: np.uint64, separator: int, newline: int
) -> tuple[np.uint64, np.uint64, np.uint64, int]:
    """Return a cell's start and stop with its quotes, where its separator is due, and its
    newlines."""
    while _is_blank(text[at], 0 if separator == _SPACE else separator, newline):
        at += _ONE
    start, breaks = at, 0
    if text[at] != _QUOTE:
        while text[at] != separator and text[at] != newline:
            at += _ONE
        stop = at
        while stop > start and _is_blank(text[stop - _ONE], separator, newline):
            stop -= _ONE
        return start, stop, at, 0
    while at < end and text[at] == _QUOTE:  # A doubled quote closes and opens again.
        at += _ONE
        while at < end and text[at] != _QUOTE:
            breaks += text[at] == newline
            at += _ONE
        at += _ONE
    stop = at
    while at < end and _is_blank(text[at], separator, newline):
        at += _ONE
    return start, stop, at, breaks


@kernel
def gather(
    text: np.ndarray, places: np.ndarray, states: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the text of a column's OTHER cells without their quotes, and an offset for every
    row."""
    size = 0
    for row in range(len(states)):
        size += (places[row] & 0xFFFFFFFF) - (places[row] >> 32) if states[row] == OTHER else 0
    data, offsets = np.empty(size, np.uint8), np.zeros(len(states) + 1, np.int32)
    size = 0
    for row in range(len(states)):
        if states[row] == OTHER:
            at, stop = places[row] >> 32, places[row] & 0xFFFFFFFF
            is_quoted = text[at] == _QUOTE
            at, stop = at + is_quoted, stop - is_quoted
            while at < stop:
                data[size] = text[at]
                at, size = at + 1 + (is_quoted and text[at] == _QUOTE), size + 1
        offsets[row + 1] = size
    return data[:size], offsets

"""The compiled pass over a run of lines: cut it into cells, and convert the plain numbers.

A cell that is neither a plain number, nor empty, nor `NA` is copied aside as an *odd cell*, for the
caller to convert in bulk or to refuse. So this loop decides nothing about which cells are valid.
"""

from typing import NamedTuple

import numpy as np
from numba import int64, uint64

from tilewise.io.decimals import read_decimal
from tilewise.runtime.compiling import hot_loop, inlined, kernel

IGNORED, FIRST_LABEL = -1, -2  # Further labels have the slots below.
UNCLOSED_QUOTE = -1

_SPACE, _TAB, _QUOTE, _RETURN, _POINT, _HASH, _BANG, _N, _A = b' \t"\r.#!NA'
_ONE = np.uint64(1)


class Scan(NamedTuple):
    values: np.ndarray  # A row for each line that is not blank or a comment
    lines: np.ndarray  # Each row's line within the run, from 0
    label_spans: np.ndarray  # Where each of a row's labels starts and stops
    tallies: np.ndarray  # For each field that is not converted, its numbers and its other texts
    odd_cells: np.ndarray  # Flat indices into `values`
    odd_offsets: np.ndarray
    odd_text: np.ndarray
    line_count: int  # The lines scanned, before any ragged one
    ragged: int  # 0; or the number of fields in the line that ended the scan, or UNCLOSED_QUOTE


@kernel
def scan(
    text: np.ndarray, size: int, separator: int, mark: int, newline: int, slots: np.ndarray
) -> Scan:
    """Parse `text[:size]`, which ends with a newline and is followed by padding.

    `slots` gives each field's column in the result, or IGNORED, or its place among the labels.
    """
    width, fields = max(slots) + 1, len(slots)
    capacity = min(count_byte(text[:size], newline), size // fields + 1)
    values = np.empty(capacity * width)
    lines, tallies = np.empty(capacity, np.int64), np.zeros((2, fields), np.int64)
    label_spans = np.empty((capacity, FIRST_LABEL + 1 - min(slots), 2), np.int64)
    odd_cells, odd_offsets = np.empty(values.size, np.int32), np.empty(values.size + 1, np.int32)
    odd_text = np.empty(size, np.uint8)
    odd_offsets[0] = 0

    at = uint64(0)
    row = line = odd = ragged = 0
    while at < uint64(size):
        end = _end_of_idle_line(text, at, separator, newline)
        if end:
            at, line = end, line + 1
            continue

        field, filled, more, odd_before = 0, 0, True, odd
        while more:
            at, field = _plain_cells(text, at, separator, mark, slots, field, values, row * width)
            slot = slots[field] if field < fields else IGNORED
            cell = row * width + slot
            field += 1
            start, stop, at, more = _delimit(text, at, separator, newline)
            if stop < start:
                ragged = UNCLOSED_QUOTE
            elif field > fields:
                filled = field if stop > start else filled  # Trailing separators are harmless.
            elif slot < 0:
                if slot != IGNORED:
                    label = FIRST_LABEL - slot
                    label_spans[row, label, 0], label_spans[row, label, 1] = start, stop
                if not _is_missing(text, start, stop):
                    value, end = read_decimal(text, start, mark)
                    tallies[0 if value == value and end == stop else 1, field - 1] += 1
            elif _is_missing(text, start, stop):
                values[cell] = np.nan
            else:
                values[cell], end = read_decimal(text, start, mark)
                if end != stop or values[cell] != values[cell]:
                    odd_cells[odd] = cell
                    odd_offsets[odd + 1] = _copy(
                        text, start, stop, mark, odd_text, odd_offsets[odd]
                    )
                    odd += 1

        if ragged or field < fields or filled > fields:
            ragged, odd = ragged or field, odd_before
            break
        lines[row] = line
        row, line = row + 1, line + 1

    rows = values[: row * width].reshape(row, width)
    return Scan(
        rows,
        lines[:row],
        label_spans[:row],
        tallies,
        odd_cells[:odd],
        odd_offsets[: odd + 1],
        odd_text,
        line,
        ragged,
    )


@hot_loop
def _plain_cells(
    text: np.ndarray,
    at: np.uint64,
    separator: int,
    mark: int,
    slots: np.ndarray,
    field: int,
    values: np.ndarray,
    row_start: int,
) -> tuple[np.uint64, int]:
    """Convert cells for as long as each is just a number, as nearly all are, short of the last."""
    while field < len(slots) and slots[uint64(field)] >= 0:
        if text[at] == _QUOTE:
            value, end = read_decimal(text, at + _ONE, mark)
            if text[end] != _QUOTE:
                break
            end += _ONE
        else:
            value, end = read_decimal(text, at, mark)
        if value != value or text[end] != separator:
            break
        if separator == _SPACE and text[end + _ONE] <= _SPACE:  # There may be no next cell.
            break
        values[uint64(row_start + slots[uint64(field)])] = value
        at, field = end + _ONE, field + 1
    return at, field


@inlined
def count_byte(text: np.ndarray, byte: int) -> int:
    total = 0
    for i in range(len(text)):
        total += text[uint64(i)] == np.uint8(byte)
    return total


@inlined
def _is_blank(byte: int, separator: int, newline: int) -> bool:
    blank = (byte == _SPACE) | (byte == _TAB) | (byte == _RETURN)
    return blank and byte != separator and byte != newline


@inlined
def _end_of_idle_line(text: np.ndarray, at: np.uint64, separator: int, newline: int) -> np.uint64:
    """Return where the next line starts if this one has only empty cells or a comment, or else
    0."""
    if text[at] == _HASH or text[at] == _BANG:
        while text[at] != separator and text[at] != newline:
            at += _ONE
    while text[at] == separator or text[at] == _QUOTE or _is_blank(text[at], 0, newline):
        at += _ONE
    return at + _ONE if text[at] == newline else uint64(0)


@inlined
def _delimit(
    text: np.ndarray, at: np.uint64, separator: int, newline: int
) -> tuple[np.uint64, np.uint64, np.uint64, bool]:
    """Return a cell's start and stop without blanks and quotes, where the next starts, and whether
    that one is on this line. An unclosed quote gives a stop before the start.
    """
    spaced = separator == _SPACE  # Then any run of blanks is one separator.
    padding = 0 if spaced else separator
    while _is_blank(text[at], padding, newline):
        at += _ONE
    start, closed = at, uint64(0)
    if text[at] == _QUOTE:
        while text[at] == _QUOTE:  # A doubled quote closes and opens again.
            at += _ONE
            while text[at] != _QUOTE:
                if text[at] == newline:
                    return start + _ONE, start, at, False
                at += _ONE
            at += _ONE
        closed = at
    while text[at] != separator and text[at] != newline and not (spaced and text[at] == _TAB):
        at += _ONE
    stop = at
    while stop > start and _is_blank(text[stop - _ONE], padding, newline):
        stop -= _ONE
    if closed and stop == closed:
        start, stop = start + _ONE, stop - _ONE
    if spaced:
        while _is_blank(text[at], padding, newline):
            at += _ONE
        if text[at] != newline:
            return start, stop, at, True
    return start, stop, at + _ONE, text[at] != newline


@inlined
def _is_missing(text: np.ndarray, start: np.uint64, stop: np.uint64) -> bool:
    length = int64(stop - start)
    return length == 0 or (length == 2 and text[start] == _N and text[start + _ONE] == _A)


@inlined
def _copy(
    text: np.ndarray, start: np.uint64, stop: np.uint64, mark: int, into: np.ndarray, at: int
) -> int:
    """Copy a cell with `mark` and the point swapped, so that only the right one parses."""
    for i in range(start, stop):
        byte = text[i]
        into[at] = _POINT if byte == mark else mark if byte == _POINT else byte
        at += 1
    return at

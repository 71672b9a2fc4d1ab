"""A run of lines after the scanner's pass, and the conversion of the cells that it only located."""

import threading
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tilewise.io import scan
from tilewise.io.decimals import PADDING
from tilewise.io.files import decode
from tilewise.io.lines import Lines, load_into
from tilewise.io.outline import Outline
from tilewise.io.quotes import Quoting
from tilewise.io.spelling import Spelling
from tilewise.runtime.errors import InputError, counted

MAX_ROW_BYTES = 1 << 26  # Of a row whose quotes span lines


class Buffers(threading.local):
    """Each thread keeps its own memory, since fresh pages cost more than parsing into them."""

    def take(self, name: str, size: int) -> np.ndarray:
        if len(getattr(self, name, ())) < size:
            setattr(self, name, np.empty(size + size // 8, np.uint8))
        return getattr(self, name)[:size]


@dataclass(frozen=True)
class Cells:
    text: np.ndarray
    scan: scan.Scan
    slots: np.ndarray  # Each field's first cell
    width: int  # Of the matrix
    values: np.ndarray
    states: np.ndarray
    seen: np.ndarray
    lines: np.ndarray

    @classmethod
    def of(
        cls, table: Outline, lines: Lines, is_last: bool, modes: np.ndarray, buffers: Buffers
    ) -> Self:
        """Scan these lines. The result is good until its thread uses the buffers again."""
        size, newline = len(lines), ord(table.newline)
        load_into(text := buffers.take("text", size + 1 + PADDING), lines)
        text[size] = newline
        size += int(text[size - 1] != newline)
        capacity = min(scan.count_bytes(text[:size], newline), size // len(modes)) + 1
        is_measured = modes == scan.MEASURED
        width = int(is_measured.sum())
        columns = (width + (~is_measured).cumsum() - 1) * capacity
        slots = np.where(is_measured, is_measured.cumsum() - 1, columns)
        cells = capacity * len(modes)
        # A matrix is handed on as it is, so it cannot be in a buffer.
        values = np.empty(cells) if width else buffers.take("values", 8 * cells).view(float)
        states, seen = np.zeros(cells, np.uint8), np.zeros(len(modes), np.uint8)
        marks = ord(table.separator), ord(table.spelling.decimal), newline
        arrays = values, states, seen, np.empty(capacity, np.int64)
        found = scan.scan(
            text, size, Quoting(is_last, table.has_quotes), marks, modes, slots, width, *arrays
        )
        found = found._replace(consumed=min(found.consumed, len(lines)))
        return cls(text, found, slots, width, *arrays)

    def column(self, field: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the values and states of a field that is not in the matrix."""
        rows = slice(self.slots[field], self.slots[field] + self.scan.rows)
        return self.values[rows], self.states[rows]

    def strings(self, values: np.ndarray, states: np.ndarray) -> pa.Array:
        """Return the text of these cells, which is empty for the numbers and the missing."""
        data, offsets = scan.gather(self.text, values.view(np.int64), states)
        strings = pa.StringArray.from_buffers(len(states), *map(pa.py_buffer, (offsets, data)))
        try:
            strings.validate(full=True)
        except pa.ArrowInvalid:  # Arrow holds only UTF-8.
            return pa.array(map(decode, strings.view(pa.binary()).to_pylist()), pa.string())
        return strings


def matches(strings: pa.Array, pattern: str) -> np.ndarray:
    """Mark the strings that the pattern matches whole, in any letter case."""
    if not len(strings):
        return np.empty(0, bool)
    flags = pc.match_substring_regex(strings, f"^({pattern})$", ignore_case=True)
    return np.from_dlpack(flags.cast(pa.uint8())).view(bool)


def chosen(strings: pa.Array, mask: np.ndarray) -> pa.Array:
    """Filter strings by a mask, without the import of pandas that Arrow's own conversion costs."""
    bits = pa.py_buffer(np.packbits(mask, bitorder="little"))
    return strings.filter(pa.BooleanArray.from_buffers(pa.bool_(), len(mask), [None, bits]))


def in_plain_digits(numbers: pa.Array, spelling: Spelling) -> pa.Array:
    """Respell numbers with a decimal point and no thousands separators."""
    text = (numbers.buffers()[2] or pa.py_buffer(b"")).to_pybytes()
    for old, new in spelling.to_plain.items():
        if old != new and old.encode() in text:
            numbers = pc.replace_substring(numbers, old, new)
    return numbers


def to_floats(plain: pa.Array) -> np.ndarray:
    return np.from_dlpack(plain.cast(pa.float64())) if len(plain) else np.empty(0)


def ragged_row(place: str, fields: int, table: Outline) -> InputError:
    header = f"the header on line {table.header_line}" if table.header_line else "the table"
    return InputError(
        f"{place}: the row has {counted(fields, 'field')}, but {header} calls for "
        f"{len(table.names):,}; give each column one value or NA, and put quotes around text that "
        f"holds {table.separator!r}"
    )


def open_quote(place: str) -> InputError:
    return InputError(f"{place}: a quote is not closed; close or remove it")

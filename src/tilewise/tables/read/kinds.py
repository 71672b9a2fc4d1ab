"""A column's type, from the kinds of value in it. If no other type holds them all, it is text."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tilewise.io.files import decode
from tilewise.io.header import MISSING
from tilewise.tables.columns import to_floats, to_mask
from tilewise.tables.read import cells

Kinds = frozenset[str]

TEXT: Kinds = frozenset({"text"})

_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?"
_PATTERNS = {
    "logical": r"TRUE|FALSE|True|False|true|false",
    "date": r"\d{4}-\d\d-\d\d",
    "time": rf"{_TIME}|\d{{4}}-\d\d-\d\d",
    "zoned time": rf"{_TIME}(Z|[+-]\d\d(:?\d\d)?)",
}
_WHOLE = r"[+-]?(0|[1-9]\d*)"
_NUMBER = r"[+-]?(((0|[1-9]\d*)(MARK\d*)?|MARK\d+)([eE][+-]?\d{1,3})?|(?i:inf|infinity))"
# The first type that holds all of a column's kinds is the column's. "long" is a whole number that
# a float would round, and "huge" one that only a float holds.
_TYPES = [
    (set(), pa.null()),
    ({"whole", "long"}, pa.int64()),
    ({"whole", "huge"}, pa.string()),
    ({"whole", "fraction", "huge"}, pa.float64()),
    ({"logical"}, pa.bool_()),
    ({"date"}, pa.date32()),
    ({"date", "time"}, pa.timestamp("us")),
    ({"zoned time"}, pa.timestamp("us", "UTC")),
]


def type_of(kinds: Kinds) -> pa.DataType:
    """Words such as N/A are missing values, except in a column of text."""
    if kinds == {"word"}:
        return pa.null()
    return next((kind for held, kind in _TYPES if kinds - {"word"} <= held), pa.string())


def typed(
    text: np.ndarray, values: np.ndarray, states: np.ndarray, seen: int, mark: str, as_text: bool
) -> tuple[pa.Array | None, Kinds, str]:
    """Return a scanned column, its kinds, and an example of text among numbers.

    The column is None if it is text, and has to be scanned again because some was converted.
    """
    kinds = {"whole"} if seen & cells.WHOLE else set()
    kinds |= {"fraction"} if seen & cells.FRACTION else set()
    present = states != cells.MISSING if seen & (cells.MISSING | cells.OTHER) else None
    if not seen & cells.OTHER:
        return _numbers(values, present, frozenset(kinds)), frozenset(kinds), ""

    is_other = states == cells.OTHER
    data, offsets = cells.gather(text, values.view(np.int64), states)
    strings = _strings(data, offsets, is_other)
    if as_text:
        return strings, TEXT, ""
    if not kinds and _is_surely_text(first := strings[int(is_other.argmax())].as_py(), mark):
        return strings, TEXT, first
    rows, others = np.flatnonzero(is_other), strings.drop_null()
    is_word = to_mask(pc.is_in(pc.ascii_lower(others), pa.array(MISSING)))
    if is_word.any():
        kinds.add("word")
        values[rows[is_word]], states[rows[is_word]] = 0, cells.MISSING
        rows, others = rows[~is_word], others.filter(pa.array(~is_word))
    present = states != cells.MISSING
    is_number = _matches(others, _NUMBER.replace("MARK", re.escape(mark)))
    if is_number.all():
        long = _fill_in(values, rows, others, mark, kinds)
        column = _numbers(values, present, frozenset(kinds), long)
        return column, frozenset(kinds), ""
    example = others[int(is_number.argmin())].as_py()
    if kinds - {"word"}:
        return None, frozenset(kinds) | TEXT, example
    for kind, pattern in _PATTERNS.items():
        if re.fullmatch(pattern, example) and _matches(others, pattern).all():
            found = frozenset(kinds | {kind})
            try:
                valid = _with_validity(strings, present)
                return valid.cast(type_of(found)), found, example
            except pa.ArrowInvalid:  # Such as 30 February
                break
    return strings, TEXT, example


def _is_surely_text(first: str, mark: str) -> bool:
    """Tell from a few cells that a column is text, which spares a look at every cell."""
    patterns = *_PATTERNS.values(), _NUMBER.replace("MARK", re.escape(mark))
    return first.lower() not in MISSING and not any(re.fullmatch(p, first) for p in patterns)


def _matches(strings: pa.Array, pattern: str) -> np.ndarray:
    if not len(strings):
        return np.empty(0, bool)
    return to_mask(pc.match_substring_regex(strings, f"^({pattern})$"))


def _fill_in(
    values: np.ndarray, rows: np.ndarray, numbers: pa.Array, mark: str, kinds: set[str]
) -> dict[int, int]:
    """Convert the numbers that the scanner declined. Gives those that a float rounds, by row."""
    values[rows] = to_floats(pc.replace_substring(numbers, mark, "."))
    is_whole = _matches(numbers, _WHOLE)
    kinds |= ({"whole"} if is_whole.any() else set()) | (set() if is_whole.all() else {"fraction"})
    large = is_whole & (np.abs(values[rows]) >= 2**53)
    long = {}
    for row, digits in zip(rows[large], numbers.filter(pa.array(large)).to_pylist(), strict=True):
        is_exact = len(digits) < 300 and int(digits) == float(digits)
        if len(digits) > 20 or abs(int(digits)) >= 2**63:
            kinds.add("huge" if is_exact else "text")
        elif not is_exact:
            kinds.add("long")
            long[row], values[row] = int(digits), 0
    return long


def _numbers(
    values: np.ndarray, present: np.ndarray | None, kinds: Kinds, long: dict[int, int] | None = None
) -> pa.Array | None:
    kind = type_of(
        kinds | {"fraction"} if "huge" in kinds else kinds
    )  # Another block may have one.
    if kind == pa.string():
        return None
    if kind == pa.null():
        return pa.nulls(len(values))
    if kind == pa.int64():
        values = values.astype(np.int64)
        if long:
            values[[*long]] = [*long.values()]
    return pa.array(values, mask=None if present is None else ~present)


def _with_validity(array: pa.Array, present: np.ndarray) -> pa.Array:
    return array if present.all() else pc.if_else(present, array, None)


def _strings(data: np.ndarray, offsets: np.ndarray, present: np.ndarray) -> pa.Array:
    strings = pa.StringArray.from_buffers(
        len(present), pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data)
    )
    try:
        strings.validate(full=True)
    except pa.ArrowInvalid:  # Not UTF-8
        joined = b"\0".join(strings.view(pa.binary()).to_pylist())
        strings = pa.array(decode(joined).split("\0"), pa.string())
    return _with_validity(strings, present)

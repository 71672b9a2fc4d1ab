"""A column's type, from the kinds of value in it. If no other type holds them all, it is text."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tilewise.io import scan
from tilewise.io.cells import Cells, chosen, in_plain_digits, matches, to_floats
from tilewise.io.dates import DAY_FIRST, EITHER_FIRST, MONTH_FIRST, is_date, to_dates
from tilewise.io.spelling import UNITS, Spelling

Kinds = frozenset[str]

TEXT: Kinds = frozenset({"text"})
MARK = "mark"  # A word such as N/A, which is a missing value except in a column of text
GROUPED = "grouped"  # Numbers with thousands separators

_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?"
_PATTERNS = {  # Those that Arrow converts
    "logical": r"true|false",
    "date": r"\d{4}-\d\d-\d\d",
    "time": rf"{_TIME}|\d{{4}}-\d\d-\d\d",
    "zoned time": rf"{_TIME}(Z|[+-]\d\d(:?\d\d)?)",
}
_UNPADDED = r"0|[1-9]\d*"
# The first type that holds all of a column's kinds is the column's. "long" is a whole number that
# a float would round, and "huge" one that only a float holds.
_TYPES = [
    (set(), pa.null()),
    ({"whole", "long"}, pa.int64()),
    ({"whole", "huge"}, pa.string()),
    ({"whole", "fraction", "huge"}, pa.float64()),
    ({"logical"}, pa.bool_()),
    ({"date", DAY_FIRST}, pa.date32()),
    ({"date", MONTH_FIRST}, pa.date32()),
    ({"date", "time", DAY_FIRST}, pa.timestamp("us")),
    ({"date", "time", MONTH_FIRST}, pa.timestamp("us")),
    ({"zoned time"}, pa.timestamp("us", "UTC")),
]


class Column(NamedTuple):
    values: pa.Array | None  # None for text that must be scanned again, as some was converted
    kinds: Kinds
    example: str = ""  # Of its text, or else of its marks


def type_of(kinds: Kinds) -> pa.DataType:
    kinds -= {MARK, GROUPED, EITHER_FIRST}
    if len(kinds) == 1 and kinds <= {*UNITS}:
        return pa.float64()
    return next((kind for held, kind in _TYPES if kinds <= held), pa.string())


def to_text(cells: Cells, values: np.ndarray, states: np.ndarray) -> Column:
    """Take a column of which the scanner converted nothing."""
    return Column(_with_validity(cells.strings(values, states), states == scan.OTHER), TEXT)


def to_typed(
    cells: Cells,
    values: np.ndarray,
    states: np.ndarray,
    seen: int,
    spelling: Spelling,
    is_month_first: bool,
) -> Column:
    """Give a scanned column the type that its own cells call for."""
    kinds = {"whole"} if seen & scan.WHOLE else set()
    kinds |= {"fraction"} if seen & scan.FRACTION else set()
    if not (seen & scan.OTHER and (is_other := states == scan.OTHER).any()):
        present = states != scan.MISSING if seen & scan.MISSING else None
        return Column(_numbers(values, present, frozenset(kinds)), frozenset(kinds))

    strings = _with_validity(cells.strings(values, states), is_other)
    first = strings[int(is_other.argmax())].as_py()
    if not kinds and _is_surely_text(first, spelling):
        return Column(strings, TEXT, first)
    rows, others, mark = np.flatnonzero(is_other), strings.drop_null(), ""
    if (is_mark := matches(others, spelling.missing)).any():
        kinds.add(MARK)
        mark, states[rows[is_mark]] = others[int(is_mark.argmax())].as_py(), scan.MISSING
        rows, others = rows[~is_mark], chosen(others, ~is_mark)
    present, is_numeric = states != scan.MISSING, bool(kinds - {MARK})
    if len(others) and not is_numeric:
        found = _as_other_type(_with_validity(strings, present), others, spelling, is_month_first)
        if found:
            return Column(found[0], frozenset(kinds | found[1]), others[0].as_py())
    if (is_number := matches(others, spelling.number(_UNPADDED))).all():
        kinds |= {GROUPED} if matches(others, f".*[{spelling.thousands}].*").any() else set()
        long = _fill_in(values, rows, in_plain_digits(others, spelling), kinds)
        return Column(_numbers(values, present, frozenset(kinds), long), frozenset(kinds), mark)
    example = others[int(is_number.argmin())].as_py()
    return Column(None, TEXT | kinds, example) if is_numeric else Column(strings, TEXT, example)


def _is_surely_text(first: str, spelling: Spelling) -> bool:
    """Tell from its first cell that a column is text, which spares a look at every cell."""
    patterns = *_PATTERNS.values(), spelling.number(_UNPADDED), spelling.missing
    is_typed = any(re.fullmatch(p, first, re.IGNORECASE) for p in patterns)
    return not (is_typed or is_date(first) or _unit(first))


def _as_other_type(
    strings: pa.Array, present: pa.Array, spelling: Spelling, is_month_first: bool
) -> tuple[pa.Array, set[str]] | None:
    first = present[0].as_py()
    for kind, pattern in _PATTERNS.items():
        if re.fullmatch(pattern, first, re.IGNORECASE) and matches(present, pattern).all():
            try:
                return strings.cast(type_of(frozenset({kind}))), {kind}
            except pa.ArrowInvalid:  # Such as 30 February
                return None
    if unit := _unit(first):
        mark = rf"[ \x{{a0}}]?{re.escape(unit)} ?"
        bare = pc.replace_substring_regex(
            strings, rf"^(-?){mark}|{mark}$", r"\1", max_replacements=1
        )
        if (
            matches(present, f".*{mark}.*").all()
            and matches(bare.drop_null(), spelling.number()).all()
        ):
            return in_plain_digits(bare, spelling).cast(pa.float64()), {unit}
    return to_dates(strings, is_month_first) if is_date(first) else None


def _unit(cell: str) -> str:
    """Return the currency or percent sign of an amount."""
    return next((sign for sign in cell.lstrip("-")[:1] + cell[-1:] if sign in UNITS), "")


def _fill_in(
    values: np.ndarray, rows: np.ndarray, numbers: pa.Array, kinds: set[str]
) -> dict[int, int]:
    """Convert the numbers that the scanner declined. Return those that a float rounds, by row."""
    values[rows] = to_floats(numbers)
    is_whole = matches(numbers, r"[+-]?\d+")
    kinds |= ({"whole"} if is_whole.any() else set()) | (set() if is_whole.all() else {"fraction"})
    large = is_whole & (np.abs(values[rows]) >= 2**53)
    long = {}
    for row, digits in zip(rows[large], chosen(numbers, large).to_pylist(), strict=True):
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
    # Beside a huge number, another block may have a fraction.
    kind = type_of(kinds | {"fraction"} if "huge" in kinds else kinds)
    if kind == pa.string():
        return None
    if kind == pa.null():
        return pa.nulls(len(values))
    if kind == pa.int64():
        with np.errstate(invalid="ignore"):  # The missing values are masked.
            values = values.astype(np.int64)
        if long:
            values[[*long]] = [*long.values()]
    return pa.array(values, mask=None if present is None else ~present)


def _with_validity(array: pa.Array, present: np.ndarray) -> pa.Array:
    return array if present.all() else pc.if_else(present, array, None)

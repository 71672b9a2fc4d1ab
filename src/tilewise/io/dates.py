"""Dates and times in other spellings than ISO's.

A column has few distinct days and times of day, so each is parsed once.
"""

import re
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

DAY_FIRST, MONTH_FIRST, EITHER_FIRST = "day first", "month first", "either first"
UNCLEAR = "unclear dates"  # They have the form, but are not all valid in any one order.

_MONTHS = "january february march april may june july august september october november december"
_NUMBERS = {name[:n]: i + 1 for i, name in enumerate(_MONTHS.split()) for n in (3, 9)} | {"sept": 9}
_MONTH, _DAY = f"(?P<month>{'|'.join(_NUMBERS)})\\.?", r"(?P<day>\d\d?)(st|nd|rd|th)?"
_FORMS = [
    re.compile(form, re.IGNORECASE | re.ASCII)
    for form in (
        r"(?P<year>(1[6-9]|2[01])\d\d)([-/.])(?P<month>\d\d?)\3(?P<day>\d\d?)",
        r"(?P<day>\d\d?)\. ?(?P<month>0?[1-9]|1[012])\. ?(?P<year>(1[6-9]|2[01])\d\d)",
        r"(?P<day>\d\d)\.(?P<month>0[1-9]|1[012])\.(?P<year>\d\d)",
        r"(?P<first>\d\d?)/(?P<second>\d\d?)/(?P<year>(1[6-9]|2[01])?\d\d)",
        r"(?P<first>\d\d?)-(?P<second>\d\d?)-(?P<year>(1[6-9]|2[01])\d\d)",
        rf"{_DAY}\.?[-/ ]?{_MONTH},?[-/ ]?(?P<year>(1[6-9]|2[01])?\d\d)",
        rf"{_MONTH}[- ]{_DAY},?[- ](?P<year>(1[6-9]|2[01])?\d\d)",
        rf"{_MONTH}[-/ ](?P<year>(1[6-9]|2[01])\d\d)",
        r"(?P<month>0[1-9]|1[012])/(?P<year>(19|20)\d\d)",
        rf"(?P<year>\d{{4}})[-/ ]{_MONTH}[-/ ]{_DAY}",
    )
]
_UNREAD = re.compile(rf"\d\d-[01]\d-\d\d|[01]\d\.[0-3]\d\.(19|20)\d\d|(?i:{_MONTH})-\d\d")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* ", re.IGNORECASE)
_PARTS = r"^(?P<day>[^:]*?)(?:,?[T :] *(?P<clock>\d\d?:.*))?$"
_CLOCK = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d{1,6})?))? ?([AaPp][Mm])?")
_LAST_SHORT_YEAR = 49  # It is 2049, and 50 is 1950.
_EPOCH, _MICROSECONDS = date(1970, 1, 1).toordinal(), 10**6


def is_date(text: str) -> bool:
    """Tell whether a text has the form of a date, be it one that can be read or not."""
    parts = re.match(_PARTS, text)
    return bool(parts and (_fields(parts["day"]) or _UNREAD.fullmatch(parts["day"])))


def to_dates(strings: pa.Array, is_month_first: bool) -> tuple[pa.Array, set[str]] | None:
    """Convert a column if all of it is dates, and say what it shows of their order and kind.

    `is_month_first` counts only where the column leaves the order open.
    """
    days, clocks = strings, None
    if pc.any(pc.match_substring(strings, ":")).as_py():
        parts = pc.extract_regex(strings, _PARTS)
        if parts.null_count > strings.null_count:
            return None
        days, clocks = (pc.dictionary_encode(pc.struct_field(parts, i)) for i in (0, 1))
    texts = (days := pc.dictionary_encode(days)).dictionary.to_pylist()
    if not all(found := [*map(_fields, texts)]):
        return (strings, {UNCLEAR}) if all(map(is_date, texts)) else None
    orders = {_order(int(f["first"]), int(f["second"])) for f in found if "first" in f} - {""}
    is_month_first = MONTH_FIRST in orders or (is_month_first and DAY_FIRST not in orders)
    try:
        numbers = np.array([_day_number(fields, is_month_first) for fields in found], np.int32)
        if clocks is None:
            return pa.array(numbers).take(days.indices).cast(pa.date32()), orders | {"date"}
        within = pa.array([*map(_microseconds, clocks.dictionary.to_pylist())], pa.int64())
    except ValueError:  # Such as 30 February
        return strings, {UNCLEAR}
    midnights = pa.array(numbers.astype(np.int64) * 86_400 * _MICROSECONDS).take(days.indices)
    times = pc.add(midnights, within.take(clocks.indices))
    return times.cast(pa.timestamp("us")), orders | {"time"}


def _fields(text: str) -> dict[str, str]:
    text = _WEEKDAY.sub("", text)
    return next((match.groupdict() for form in _FORMS if (match := form.fullmatch(text))), {})


def _order(first: int, second: int) -> str:
    if max(first, second) > 12:
        return DAY_FIRST if first > 12 else MONTH_FIRST
    return EITHER_FIRST if first != second else ""


def _day_number(fields: dict[str, str], is_month_first: bool) -> int:
    day, month = (
        fields.get("day") or fields.get("first", "1"),
        fields.get("month") or fields["second"],
    )
    day, month = (month, day) if is_month_first and "first" in fields else (day, month)
    year = int(fields["year"])
    year += 0 if year >= 100 else 2000 if year <= _LAST_SHORT_YEAR else 1900
    return date(year, _NUMBERS.get(month.lower()) or int(month), int(day)).toordinal() - _EPOCH


def _microseconds(clock: str) -> int:
    if not (match := _CLOCK.fullmatch(clock or "0:00")):
        raise ValueError(clock)
    hour, minute, second, half = int(match[1]), int(match[2]), float(match[3] or 0), match[4]
    hour = hour % 12 + 12 * (half.lower() == "pm") if half and hour <= 12 else hour
    return (hour * 60 + minute) * 60 * _MICROSECONDS + round(second * _MICROSECONDS)

"""How people and programs spell numbers and missing values.

The patterns serve both Python and Arrow, and are matched without regard to letter case.
"""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from tilewise.runtime.errors import quoted

_FILLERS = "\N{EN DASH}\N{EM DASH}\N{HORIZONTAL ELLIPSIS}.:*#_-"
# These say that a value is not known, in a column of any kind.
UNKNOWN = (
    r"|n/?a|n\.a\.?|<na>|[+-]?nan|nat|null|\\n|\?+|'?--+"
    r"|[(\[]?(unknown|missing|discrepancy|pending|no data"
    r"|not[ _](available|applicable|assessed|collected|evaluated|provided|recorded|reported))[)\]]?"
    r"|#(n/?[adv]|[¡¿]?[a-z]+(/0)?[!?])|err:5\d\d"  # A spreadsheet's errors, in any language
)
# These can be categories, and are missing values only where the others are numbers or dates.
NO_VALUE = (
    rf"{UNKNOWN}|none|[{_FILLERS}]+|n[./]?d\.?|-?1\.#(qnan|ind)0*|\[[a-z ]+\]"
    r"|n\. ?[a-z]{1,3}\.|nr|nk|unk|\(x\)|suppressed|withheld|refused"
    r"|filtered|undetermined|undefined|no[ _]?value|not[ _](detected|determined|found|measured)"
)

MINUS = "\N{MINUS SIGN}"
GROUPERS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"

UNITS = "$€£¥%"  # These may stand beside every number of a column.

_SIGN = f"[+{MINUS}-]?"
_NUMBER = re.compile(  # With either decimal mark
    rf"{_SIGN}((\d+[.,]?\d*|[.,]\d+)(e{_SIGN}\d+)?|inf|infinity"
    rf"|[1-9]\d{{0,2}}([.,{GROUPERS}]\d{{3}})+([.,]\d+)?)",
    re.IGNORECASE | re.ASCII,
)
_LIKE_A_NUMBER = re.compile(rf"[<>~{UNITS}]? ?[+-]?[.,]*\d[\d.,]* ?[{UNITS}]?")
_CODE = re.compile(r"\d{1,3}(\.\d{1,3}){3}|\d{3} \d{3} \d{3}")
_NO_VALUE = re.compile(NO_VALUE, re.IGNORECASE)
EITHER_WAY = re.compile(rf"{_SIGN}[1-9]\d{{0,2}}[.,]\d{{3}}")
_MOST_VOTES = 500


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_missing(cell: str) -> bool:
    """Tell whether a cell would be a missing value among numbers."""
    return bool(_NO_VALUE.fullmatch(cell))


def is_like_a_number(cell: str) -> bool:
    """Judge loosely, so that a number in a form that is not read is never taken for a word."""
    return bool(_LIKE_A_NUMBER.fullmatch(cell)) or is_number(cell)


def are_codes(cells: Sequence[str]) -> bool:
    """Tell whether a column is of network addresses or telephone numbers, and not of millions."""
    filled = [cell for cell in cells if cell not in ("", "NA")]
    return len(filled) > 1 and all(map(_CODE.fullmatch, filled))


def is_value(cell: str) -> bool:
    return is_number(cell) or is_missing(cell)


@dataclass(frozen=True)
class Spelling:
    """This is how one file spells its numbers. The other of point and comma marks thousands."""

    decimal: str = "."
    missing_word: str = ""  # One of the file's own, in lower case
    doubt: str = ""  # A number whose mark may be either, where nothing in the file settles it

    @property
    def thousands(self) -> str:
        return "," if self.decimal == "." else "."

    @property
    def missing(self) -> str:
        """Return the pattern of a missing value among numbers."""
        return f"{NO_VALUE}|{re.escape(self.missing_word)}"

    def number(self, whole: str = r"\d+") -> str:
        """Return the pattern of a number, given that of its whole part when it is not grouped."""
        mark = re.escape(self.decimal)
        grouped = rf"[1-9]\d{{0,2}}([{self.thousands}{GROUPERS}]\d{{3}})+({mark}\d+)?"
        plain = rf"(({whole})({mark}\d*)?|{mark}\d+)(e{_SIGN}\d{{1,3}})?"
        return f"{_SIGN}({plain}|{grouped}|inf|infinity)"

    @property
    def to_plain(self) -> dict[str, str]:
        """Return the replacements, in order, that make a number one that Python reads."""
        return dict.fromkeys(self.thousands + GROUPERS, "") | {self.decimal: ".", MINUS: "-"}

    def to_floats(self, cells: Sequence[str]) -> list[float]:
        """Convert a few cells. What is not a number becomes NaN."""
        if self.decimal == "." and "_" not in "".join(cells):
            with suppress(ValueError):
                return [*map(float, cells)]
        matches = re.compile(self.number(), re.IGNORECASE | re.ASCII).fullmatch
        plain = str.maketrans(self.to_plain)
        return [float(c.translate(plain) if matches(c) else "nan") for c in cells]

    def for_column(self, cells: Sequence[str]) -> "Spelling":
        """Return the spelling that a column shows by itself, or else this one."""
        votes = count_votes([*filter(is_number, cells)])
        return replace(self, decimal=max(votes, key=votes.__getitem__), doubt="") if votes else self

    def doubt_in(self, cells: Sequence[str]) -> str:
        """Return a number of a column that neither the column nor the file settles, if any."""
        return next(filter(EITHER_WAY.fullmatch, cells), "") if self.for_column(cells).doubt else ""

    def explain_doubt(self) -> str:
        mark, other = (".", ",") if "." in self.doubt else (",", ".")
        return (
            f"the {mark!r} in {quoted(self.doubt)} may mark decimals or thousands; set "
            f"decimal: {mark!r} if it marks decimals, or decimal: {other!r} if thousands"
        )


def count_votes(numbers: list[str]) -> Counter[str]:
    """Count the numbers that show each of point and comma to be the decimal mark."""
    telling = (n for n in numbers if ("." in n or "," in n) and not EITHER_WAY.fullmatch(n))
    return Counter(map(_decimal_mark, islice(telling, _MOST_VOTES)))


def _decimal_mark(number: str) -> str:
    """Return the mark that a number shows to be the decimal one: its last, unless that repeats."""
    mark = number[max(map(number.rfind, ".,"))]
    return mark if number.count(mark) == 1 else ".,"[mark == "."]

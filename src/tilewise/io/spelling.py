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

_DASHES = "\N{EN DASH}\N{EM DASH}"
# These say that a value is not known, in a column of any kind.
UNKNOWN = (
    r"|n/?a|n\.a\.?|<na>|[+-]?nan|nat|null|\\n|\?+|'?--+"
    r"|\[?(unknown|missing|discrepancy|pending|no data"
    r"|not[ _](available|applicable|assessed|collected|evaluated|recorded|reported))\]?"
    r"|#(n/?[adv]|[¡¿]?[a-z]+(/0)?[!?])|err:5\d\d"  # A spreadsheet's errors, in any language
)
# These can be categories, and are missing values only where the others are numbers or dates.
NO_VALUE = (
    rf"{UNKNOWN}|none|[{_DASHES}.*_-]+|n[./]?d\.?|-?1\.#(qnan|ind)0*|\[[a-z ]+\]"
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
_NO_VALUE = re.compile(NO_VALUE, re.IGNORECASE)
_EITHER_WAY = re.compile(rf"{_SIGN}[1-9]\d{{0,2}}[.,]\d{{3}}")
_MOST_VOTES = 500
_WORD = re.compile(r"[^\W\d][^\d]{2,30}")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_missing(cell: str) -> bool:
    """Tell whether a cell would be a missing value among numbers."""
    return bool(_NO_VALUE.fullmatch(cell))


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
        votes = _votes([*filter(is_number, cells)])
        return replace(self, decimal=max(votes, key=votes.__getitem__), doubt="") if votes else self

    def doubt_in(self, cells: Sequence[str]) -> str:
        """Return a number of a column that neither the column nor the file settles, if any."""
        return (
            next(filter(_EITHER_WAY.fullmatch, cells), "") if self.for_column(cells).doubt else ""
        )

    def explain_doubt(self) -> str:
        mark, other = (".", ",") if "." in self.doubt else (",", ".")
        return (
            f"the {mark!r} in {quoted(self.doubt)} may mark decimals or thousands; set "
            f"decimal: {mark!r} if it marks decimals, or decimal: {other!r} if thousands"
        )


def find_spelling(columns: Sequence[Sequence[str]], separator: str, decimal: str) -> Spelling:
    """Judge by some cells of each column. Those that are mostly text have no say."""
    numbers, words, numeric = [], Counter[str](), []
    for cells in columns:
        cells = [cell.strip(UNITS + GROUPERS) for cell in cells]
        own = [*filter(_NUMBER.fullmatch, cells)]
        others = [c.lower() for c in cells if not is_value(c)] if len(own) < len(cells) else []
        if len(own) > len(others):
            numeric.append(own)
            numbers += own
            words.update(set(others))
    # One word where several columns have no number, and nothing else, is the file's own mark.
    word, spread = next(iter(words.items())) if len(words) == 1 else ("", 0)
    word = word if spread > 1 and _WORD.fullmatch(word) else ""
    if decimal != "auto":
        return Spelling(decimal, word)

    marked = [cell for cell in numbers if "." in cell or "," in cell]
    if (
        votes := _votes(marked)
    ) or not marked:  # Semicolons are used where the comma marks decimals.
        return Spelling(max(",." if separator == ";" else ".,", key=votes.__getitem__), word)
    mark = marked[0][-4]
    if _may_mark_thousands(mark, numeric, len(marked) / len(numbers), separator):
        is_custom = separator == mark == "," and (len(marked) < len(numbers) or len(numeric) < 2)
        return Spelling(".", word, "" if is_custom else marked[0])
    return Spelling(mark, word)


def _votes(numbers: list[str]) -> Counter[str]:
    telling = (n for n in numbers if ("." in n or "," in n) and not _EITHER_WAY.fullmatch(n))
    return Counter(map(_decimal_mark, islice(telling, _MOST_VOTES)))


def _decimal_mark(number: str) -> str:
    """Return the mark that a number shows to be the decimal one: its last, unless that repeats."""
    mark = number[max(map(number.rfind, ".,"))]
    return mark if number.count(mark) == 1 else ".,"[mark == "."]


def _may_mark_thousands(mark: str, columns: list[list[str]], share: float, separator: str) -> bool:
    """Every number with a mark is like 1.234. Counts show by the hundreds that stand among them."""
    if mark == ",":
        return separator != ";" or share < 0.95
    digits = [[len(cell.lstrip("+-")) for cell in c if mark not in cell] for c in columns]
    mixed = [own for own, column in zip(digits, columns, strict=True) if len(own) < len(column)]
    longest = max((length for own in mixed for length in own), default=0)
    return separator != "," and (longest == 3 or (separator == ";" and 0 < longest < 3))

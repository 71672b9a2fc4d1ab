"""Which marks a file uses for decimals, thousands and missing values."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from tilewise.io.spelling import (
    EITHER_WAY,
    GROUPERS,
    UNITS,
    Spelling,
    are_codes,
    count_votes,
    is_number,
    is_value,
)

_AMOUNT = "trace|low|high|many|few|nil|zero|below|above|over|under|saturated|lo[dq]|b[dlq][lq]"
_WORD = re.compile(rf"(?!.*\b({_AMOUNT})\b)[^\W\d]\D{{0,30}}")  # It says nothing of the value.


def find_spelling(columns: Sequence[Sequence[str]], separator: str, decimal: str) -> Spelling:
    """Judge by some cells of each column. Those that are mostly text have no say."""
    words, numeric = defaultdict[str, list[bool]](list), []
    for column in columns:
        cells = [cell.strip(UNITS + GROUPERS) for cell in column]
        own = [*filter(is_number, cells)]
        others = [c.lower() for c in cells if not is_value(c)] if len(own) < len(cells) else []
        if len(own) > len(others) and not are_codes(cells):
            numeric.append(own)
            has_fractions = any("." in cell for cell in own)
            for word, count in Counter(others).items():
                words[word].append(has_fractions and count > 1)
    # A word is the file's own mark if there is no other, and it stands in several columns or recurs
    # among fractions. Among whole numbers alone it may be a category, as chromosome X is.
    word, recurs = next(iter(words.items())) if len(words) == 1 else ("", [False])
    is_mark = _WORD.fullmatch(word) and (all(recurs) or (len(recurs) > 1 and len(word) > 2))
    mark, doubt = _decimal_mark(numeric, separator) if decimal == "auto" else (decimal, "")
    return Spelling(mark, word if is_mark else "", doubt)


def _decimal_mark(columns: list[list[str]], separator: str) -> tuple[str, str]:
    """Return the mark and, if it is in doubt, a number such as 1.234 that shows why.

    Each column that shows a mark has one vote. Another column may be a list such as 1,3, so it
    takes more than one vote to make thousands of a column's points.
    """
    shown = [votes.most_common(1)[0][0] if (votes := count_votes(c)) else "" for c in columns]
    commas, points = shown.count(","), shown.count(".")
    unsure = [
        (column, example)
        for column, mark in zip(columns, shown, strict=True)
        if not mark and (example := next(filter(EITHER_WAY.fullmatch, column), ""))
    ]
    with_points = [column for column, example in unsure if "." in example]
    if separator == ",":  # Then decimal commas must be quoted, which is rare.
        commas *= commas > 1 and not (points or with_points)
    elif separator != ";" and commas <= len(with_points):
        is_shown_twice = any(
            m == "," and "." in "".join(c) for c, m in zip(columns, shown, strict=True)
        )
        commas *= is_shown_twice
    if commas or points or not unsure:  # Semicolons are used where the comma marks decimals.
        return "," if commas > points or (commas == points and separator == ";") else ".", ""

    example = unsure[0][1]
    cells = [cell for column in columns for cell in column]
    share = sum(map(bool, map(EITHER_WAY.fullmatch, cells))) / len(cells)
    if separator == ";":
        return example[-4], example * (share < 0.95)
    if separator == ",":
        return ".", example * (not with_points and share == 1 and len(columns) > 1)
    return ".", example * (not with_points or _has_hundreds(with_points))


def _has_hundreds(columns: list[list[str]]) -> bool:
    """Counts with thousands separators show by the hundreds among them, and by nothing longer. A
    percentage may reach 100."""
    whole = {cell.lstrip("+-") for column in columns for cell in column if "." not in cell}
    return max(map(len, whole - {"100"}), default=0) == 3

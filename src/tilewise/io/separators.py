"""Which character separates a file's fields."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from tilewise.io.head import SEPARATORS, Head, Row, split_rows
from tilewise.io.shape import is_id_heading
from tilewise.io.spelling import is_number, is_value

_LINES, _ROWS, _CELLS = 400, 20, 300  # So many are judged.


class _Fit(NamedTuple):
    """This is how well a separator suits the rows, with what matters most first."""

    is_even: bool = False  # Most rows have the same number of fields, and more than one.
    suits_header: bool = False
    numbers: int = 0  # It yields none, some, or hardly anything else.
    is_no_space: bool = False
    share_of_values: float = 0


def find_separator(head: Head, needs_columns: bool) -> str:
    """Return the separator. For a single column that is the comma, unless columns are needed."""
    lines = [line for line in head.lines if not line.raw.startswith(b"#")] or head.lines
    present = [s for s in SEPARATORS if any(s.encode() in line.raw for line in lines)]
    if len(present) == 1 and (needs_columns or present[0] in "\t,"):
        return present[0]
    first = replace(head, lines=head.lines[: len(head.lines) - len(lines) + _LINES], is_whole=True)
    fits = {s: _fit([*split_rows(first, s)], s, needs_columns) for s in present}
    best = max(fits, key=fits.__getitem__, default=",")
    return best if any(fits.get(best, ())) else ","


def _fit(rows: list[Row], separator: str, needs_columns: bool) -> _Fit:
    rows = [row for row in rows if not row.is_comment or len(row.cells) > 1] or rows
    last = ([row for row in rows[1:] if not row.is_comment] or rows)[-_ROWS:]
    lengths = Counter(len(row.cells) for row in last)
    length = max(lengths, key=lambda n: (lengths[n], n), default=0)
    if length < 2:  # The rows are too short for their header, or this is no separator.
        return _Fit(is_no_space=separator != " " and any(row.filled > 1 for row in rows[:1]))
    even = [row for row in last if len(row.cells) == length]
    cells = [cell for row in even for cell in row.cells[:_CELLS]]
    numbers, share = sum(map(is_number, cells)), sum(map(is_value, cells)) / len(cells)
    later = [cell for row in even for cell in row.cells[1:_CELLS]]
    grade = bool(numbers) * (1 + (sum(map(is_value, later)) > 0.9 * len(later)))
    first = next(i for i, row in enumerate(rows) if len(row.cells) == length)
    is_even = 2 * len(even) >= len(last)
    suits_header = (
        not first
        or separator == "\t"
        or (
            len(rows[first - 1].cells) >= max(length - 1, 2)
            and (separator == " " or not rows[first - 1].has_number)
        )
        or _is_like_a_header(rows[first], even)
    )
    if separator == " ":  # Spaces also stand in text, and pad other separators.
        is_padding = any(cell.endswith((",", ";", "|")) for cell in cells)
        is_table = is_even and suits_header and (numbers > 0 or needs_columns) and not is_padding
        return _Fit(True, True, grade * (2 * share >= 1), False, share) if is_table else _Fit()
    if not (suits_header or numbers or needs_columns):
        return _Fit()  # There is one column of text, in which this character is common.
    return _Fit(is_even, suits_header, 2 if grade and separator == "\t" else grade, True, share)


def _is_like_a_header(row: Row, others: list[Row]) -> bool:
    """Tell whether a row differs from the others as a header under a title would."""
    if is_id_heading(row[0]) and all(other is row or other[0] != row[0] for other in others):
        return True
    pairs = [
        pair
        for other in others
        if other is not row
        for pair in zip(row.cells[:_CELLS], other.cells, strict=False)
    ]
    alike = sum(bool(a and a == b) or (is_number(a) and is_number(b)) for a, b in pairs)
    unlike = sum(is_number(b) and not is_value(a) for a, b in pairs)
    return unlike > alike or not (alike or any(is_number(b) for _, b in pairs))

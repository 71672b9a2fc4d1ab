"""What a table's rows of data are like, and how a row at the top compares with them."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from tilewise.io.head import Row
from tilewise.io.spelling import is_like_a_number, is_number, is_value
from tilewise.io.units import is_unit

# What people call the column of ids. An id itself, such as "gene1", does not match.
_ID_HEADING = re.compile(
    r"#? ?((\D*[ _.-])?(id|name|symbol|ref|description|accession|barcode)s?|(?-i:\D*[a-z]ID)|gid"
    r"|(gene|probe|probeset|feature|transcript|protein|mirna|ensembl|entrez|sample|patient|subject"
    r"|y?orf|taxon|taxa|otu|asv)(s|id|name|[ _.]\D+)?|row labels)",
    re.IGNORECASE,
)
_NO_NAME = re.compile(r"\W*(units?)?\W*", re.IGNORECASE)
_JUDGED_ROWS, JUDGED_FIELDS, _JUDGED_AT_AN_END = 30, 200, 16
_YEARS = range(1800, 2101)


@dataclass(frozen=True)
class Shape:
    """This is what the rows of data are like, which shows without knowing where they start."""

    rows: list[Row]
    length: int
    width: int  # Without the fields that are always empty
    numeric: list[int]  # Some of the fields that hold numbers

    @classmethod
    def of(cls, rows: list[Row]) -> Self:
        plain = [row for row in rows if not row.is_comment] or rows
        wide = [row for row in plain if len(row.cells) > 1]
        wide = wide if len(wide) > 1 or len(plain) < 3 or plain[0] in wide else []
        body = [row for row in wide if row.has_number]
        if not body or (body == wide[:1] and (len(wide) > 2 or wide[0].is_prose)):  # A title's year
            body = wide[len(body) :] or wide or plain
        lengths = Counter(len(row.cells) for row in body)
        first = len((wide or plain)[0].cells)
        length = max(lengths, key=lambda n: (lengths[n], n == first, n))
        body = [row for row in body if len(row.cells) == length]
        width, body = max(row.filled for row in body), body[-_JUDGED_ROWS:]
        spread = range(0, width, width // _JUDGED_AT_AN_END + 1)
        ends = range(width)[:_JUDGED_AT_AN_END], range(width)[-_JUDGED_AT_AN_END:]
        fields = sorted({*spread, *ends[0], *ends[1]})
        numeric = [i for i in fields if _is_numeric([row[i] for row in body])]
        return cls(body, length, width, numeric)

    def spans(self, row: Row) -> bool:
        return max(self.width - 1, min(self.width, 2)) <= row.filled <= self.length

    def names_columns(self, row: Row) -> bool:
        """Tell whether a row has words where the others have numbers or, if there are none, words
        that no other row repeats."""
        if len(row.cells) == self.length - 1:  # As from R, which gives the ids no heading
            return not row.has_number
        if self.numeric:
            return 2 * sum(is_word(row[i]) for i in self.numeric) > len(self.numeric)
        others = [other for other in self.rows if other.line > row.line]
        cells = [*enumerate(row.cells[: min(row.filled, JUDGED_FIELDS)])]
        return not any(cell == other[i] for i, cell in cells for other in others)

    def is_headed(self, row: Row) -> bool:
        """Tell whether a row starts with a heading for ids. If the last does too, they are ids."""
        last = self.rows[-1]
        return is_id_heading(row[0]) and (row is last or not is_id_heading(last[0]))

    def has_id_like_the_rest(self, row: Row) -> bool:
        """Tell whether a row's first cell continues the column below, as gene_a does gene_b."""
        below = [other[0] for other in self.rows if other.line > row.line]
        if not (below and row[0]) or is_number(row[0]) or self.is_headed(row):
            return False
        if row[0] in below or all(_start_alike(row[0], cell) for cell in below):
            return True
        form = form_of(row[0])
        return "0" in form and 2 * sum(form_of(cell) == form for cell in below) > len(below)


def is_id_heading(cell: str) -> bool:
    return bool(_ID_HEADING.fullmatch(cell))


def is_word(cell: str) -> bool:
    return not is_value(cell)


def form_of(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def is_rising(cells: list[str]) -> bool:
    numbers = [float(cell.replace(",", ".")) for cell in cells if _is_plain(cell)]
    return len(numbers) == len(cells) > 2 and all(a < b for a, b in pairwise(numbers))


def are_labels(row: Row, shape: Shape) -> bool:
    """Tell whether a row's whole numbers are years, steps or ids, unlike the values below them."""
    names = [row[i] for i in shape.numeric]
    below = [other[i] for other in shape.rows if other.line > row.line for i in shape.numeric]
    values = [abs(float(cell.replace(",", "."))) for cell in below if _is_plain(cell)]
    if not (values and len(set(names)) == len(names) and all(map(str.isdecimal, names))):
        return False
    numbers, largest = [*map(float, names)], max(values)
    steps = {b - a for a, b in pairwise(numbers)}
    is_apart = sum(min(numbers) <= value <= max(numbers) for value in values) < len(values) / 4
    is_long = len(names) > 1 and len({*map(len, names)}) == 1
    return (
        (is_apart and len(steps) <= 1 and all(number in _YEARS for number in map(int, numbers)))
        or (is_rising(names) and (len(names) > 7 or (len(steps) == 1 and is_apart)))
        or (is_long and min(numbers) > (10 if len(shape.rows) > 10 else 1000) * largest)
        or (len(names) > 2 and sum(value % 1 > 0 for value in values) > 0.9 * len(values))
        or any(re.match(r"0\d", name) for name in names) > any(re.match(r"0\d", c) for c in below)
    )


def words_above_numbers(row: Row, shape: Shape) -> list[str]:
    """Return the words of a row that has no number, and nothing that the rows of data have."""
    if shape.has_id_like_the_rest(row) or any(is_like_a_number(row[i]) for i in shape.numeric):
        return []
    own = [(i, cell) for i, cell in enumerate(row.cells[:JUDGED_FIELDS]) if is_word(cell)]
    if any(other[i] == cell for i, cell in own for other in shape.rows if other is not row):
        return []
    cells = [(i, row[i]) for i in shape.numeric]
    # A unit in brackets is spelt as a placeholder is.
    words = [c for i, c in cells if (i and is_word(c)) or is_unit(c.strip("[]"))]
    return words if 2 * len(words) >= len(shape.numeric) else []


def are_units(row: Row, shape: Shape) -> bool:
    """Capitals such as M, or a single unit, may be names or data, unless their row has no name."""
    words = words_above_numbers(row, shape)
    others = [cell for i, cell in enumerate(row.cells[:JUDGED_FIELDS]) if i not in shape.numeric]
    if words and others and all(map(_NO_NAME.fullmatch, others)):
        return True
    units = sum(map(is_unit, words)) * any(len(word) > 1 or not word.isupper() for word in words)
    is_alone = units == 1 and not all(
        len(c) > 1 and (is_unit(c) or is_id_heading(c)) for c in others
    )
    return 2 * units >= max(len(words), 1) and not is_alone


def _is_numeric(cells: list[str]) -> bool:
    """The first may be the header's."""
    numbers = sum(map(is_number, cells))
    return 2 * numbers > len(cells) or numbers > sum(map(is_word, cells[1:]))


def _start_alike(first: str, other: str) -> bool:
    """A heading may begin as the cells below it do, but is seldom of their length too."""
    return len(first) == len(other) > 3 and first[:3] == other[:3]


def _is_plain(cell: str) -> bool:
    return bool(re.fullmatch(r"-?\d+([.,]\d+)?", cell, re.ASCII))

"""Which of a file's first rows are titles, which is the header, and where the data start.

A wrong guess here would silently lose a row or shift the names. So a row that spans the table is
passed over only for a clear reason, and what stays ambiguous is refused.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

from tilewise.io.head import Row
from tilewise.io.spelling import is_like_a_number, is_number, is_value
from tilewise.io.units import is_unit
from tilewise.runtime.errors import InputError, quoted

GCT_VERSIONS = "#1.2", "#1.3"

# What people call the column of ids. An id itself, such as "gene1", does not match.
_ID_HEADING = re.compile(
    r"#? ?((\D*[ _.-])?(id|name|symbol|ref|description|accession|barcode)s?|(?-i:\D*[a-z]ID)|gid"
    r"|(gene|probe|probeset|feature|transcript|protein|mirna|ensembl|entrez|sample|patient|subject"
    r"|y?orf|taxon|taxa|otu|asv)(s|id|name|[ _.]\D+)?|row labels)",
    re.IGNORECASE,
)
_DATA_SECTION = re.compile(r"\[(\w+_)?Data\]")  # Of a sequencer's sample sheet
_NO_NAME = re.compile(r"\W*(units?)?\W*", re.IGNORECASE)
_JUDGED_ROWS, _JUDGED_FIELDS, _JUDGED_AT_AN_END = 30, 200, 16
_YEARS = range(1800, 2101)


class Header(NamedTuple):
    titles: list[Row]
    row: Row | None
    names: list[str]  # One for each field of a row, empty where it has none
    subheadings: list[Row]  # Units and the like, between the header and the data
    body: list[Row]


@dataclass(frozen=True)
class _Shape:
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
            return 2 * sum(_is_word(row[i]) for i in self.numeric) > len(self.numeric)
        others = [other for other in self.rows if other.line > row.line]
        cells = [*enumerate(row.cells[: min(row.filled, _JUDGED_FIELDS)])]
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
        form = _form(row[0])
        return "0" in form and 2 * sum(_form(cell) == form for cell in below) > len(below)


def is_id_heading(cell: str) -> bool:
    return bool(_ID_HEADING.fullmatch(cell))


def find_header(path: Path, rows: list[Row], has_header: bool | None, needs_one: bool) -> Header:
    """Divide the first rows. `has_header` is the user's word on the first that is no title. In a
    table that `needs_one`, that row is the header whatever it holds.
    """
    at = 2 if len(rows) > 2 and rows[0][0] in GCT_VERSIONS else 0
    sections = (i + 1 for i, row in enumerate(rows[:-1]) if _DATA_SECTION.fullmatch(row[0]))
    at = next(sections, at)
    shape = _Shape.of(rows[at:])
    while _is_title(rows[at], rows[at + 1 : at + 1 + _JUDGED_FIELDS], shape):
        at += 1
    titles, first, body = rows[:at], rows[at], rows[at + 1 :]
    if not (needs_one or _is_header(path, first, shape) if has_header is None else has_header):
        return Header(titles, None, [""] * shape.width, [], rows[at:])
    count = 0
    while not has_header and count < len(body) and _is_subheading(body[count], shape):
        count += 1
    if not (has_header or needs_one or count) and body and _rivals(first, body[0], shape):
        raise InputError(
            f"{path}, lines {first.line} and {body[0].line}: both look like the header; remove the "
            "one that is not, or set header: true if the lower one holds values"
        )
    return Header(
        titles, first, _names(path, first, body, shape, has_header), body[:count], body[count:]
    )


def _is_numeric(cells: list[str]) -> bool:
    """The first may be the header's."""
    numbers = sum(map(is_number, cells))
    return 2 * numbers > len(cells) or numbers > sum(map(_is_word, cells[1:]))


def _is_word(cell: str) -> bool:
    return not is_value(cell)


def _start_alike(first: str, other: str) -> bool:
    """A heading may begin as the cells below it do, but is seldom of their length too."""
    return len(first) == len(other) > 3 and first[:3] == other[:3]


def _form(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _is_title(row: Row, below: list[Row], shape: _Shape) -> bool:
    if not below or is_number(row[0]):
        return False
    if shape.length == 1:
        return row[0].startswith(("# ", "##"))
    if row.filled == 1 and (len(row.cells) == 1 or shape.width > 1):
        is_full = len(row.cells) == shape.length and shape.is_headed(row) and " " not in row[0]
        return not is_full or shape.names_columns(below[0]) or not shape.spans(below[0])
    is_prose = row.is_prose and not all(other.is_prose for other in shape.rows[-5:])
    is_headed = shape.is_headed(row)
    if row.is_comment:
        return _is_remark(row, below, shape, is_prose and not is_headed)
    if not (following := next(filter(shape.spans, below), None)):
        return False
    has_names = shape.names_columns(following)
    if shape.spans(row) and not is_prose and _are_units(following, shape):
        return False
    has_labels = _are_labels(following, shape) or _is_rising([following[i] for i in shape.numeric])
    is_next_headed = shape.is_headed(following) and (has_names or has_labels or is_prose)
    if is_prose and (" " in row[0] or not is_headed):
        is_full = row.filled == len(row.cells) == shape.length
        return is_next_headed or (has_names and (not is_full or " " in "".join(row.cells)))
    if not shape.spans(row):
        is_short = row.filled < shape.length
        return is_next_headed or (has_names and (is_short or bool(shape.numeric)))
    is_padded = row.filled < min(following.filled, len(row.cells))
    return (is_next_headed and (is_padded or (bool(shape.numeric) and not is_headed))) or (
        is_padded and has_names and bool(shape.numeric) and not is_headed
    )


def _is_remark(comment: Row, below: list[Row], shape: _Shape, is_prose: bool) -> bool:
    """Tell a comment from a header that starts as one, such as `#CHROM`."""
    if is_prose or not shape.spans(comment) or comment[0].startswith("##"):
        return True
    if comment[0].startswith("# ") and comment.has_number and not shape.numeric:
        return True
    spanning = [*filter(shape.spans, below)]
    plain = next((row for row in spanning if not row.is_comment), None)
    if plain is None:
        return False
    if plain is not spanning[0] and (not spanning[0].has_number or shape.names_columns(plain)):
        return True
    if shape.is_headed(plain) or (not plain[0] and shape.names_columns(plain)):
        return shape.names_columns(plain) or not shape.is_headed(comment)
    is_evident = bool(shape.numeric) and len(shape.rows) > 1 and shape.names_columns(plain)
    return is_evident and (comment.has_number or not shape.is_headed(comment))


def _is_header(path: Path, row: Row, shape: _Shape) -> bool:
    above = [row[i] for i in shape.numeric]
    if not above or len(row.cells) != shape.length or any(map(_is_word, above)):
        return True
    is_named = all(cell.isalpha() and len(cell) > 4 for cell in above)  # Such as `missing`
    if shape.has_id_like_the_rest(row) and not is_named:
        return False
    is_headed = shape.is_headed(row) or is_id_heading(row[1]) or (not row[0] and shape.rows[-1][0])
    if is_headed or not any(map(is_number, above)) or _are_labels(row, shape):
        return True
    fraction = r"[.,]\d" if len(above) > 3 else r"[.,]\d\d"
    if any(re.search(fraction, cell) for cell in above) and not _is_rising(above):
        return False
    raise InputError(
        f"{path}, line {row.line}: found numbers where the header should be; "
        "set header: true if they are the names, or header: false if they are values"
    )


def _is_rising(cells: list[str]) -> bool:
    numbers = [float(cell.replace(",", ".")) for cell in cells if _is_plain(cell)]
    return len(numbers) == len(cells) > 2 and all(a < b for a, b in pairwise(numbers))


def _is_plain(cell: str) -> bool:
    return bool(re.fullmatch(r"-?\d+([.,]\d+)?", cell, re.ASCII))


def _are_labels(row: Row, shape: _Shape) -> bool:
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
        or (_is_rising(names) and (len(names) > 7 or (len(steps) == 1 and is_apart)))
        or (is_long and min(numbers) > (10 if len(shape.rows) > 10 else 1000) * largest)
        or (len(names) > 2 and sum(value % 1 > 0 for value in values) > 0.9 * len(values))
        or any(re.match(r"0\d", name) for name in names) > any(re.match(r"0\d", c) for c in below)
    )


def _words_above_numbers(row: Row, shape: _Shape) -> list[str]:
    """Return the words of a row that has no number, and nothing that the rows of data have."""
    if shape.has_id_like_the_rest(row) or any(is_like_a_number(row[i]) for i in shape.numeric):
        return []
    own = [(i, cell) for i, cell in enumerate(row.cells[:_JUDGED_FIELDS]) if _is_word(cell)]
    if any(other[i] == cell for i, cell in own for other in shape.rows if other is not row):
        return []
    words = [row[i] for i in shape.numeric if _is_word(row[i]) and (i or is_unit(row[i]))]
    return words if 2 * len(words) >= len(shape.numeric) else []


def _are_units(row: Row, shape: _Shape) -> bool:
    """Capitals such as M, or a single unit, may be names or data, unless their row has no name."""
    words = _words_above_numbers(row, shape)
    others = [cell for i, cell in enumerate(row.cells[:_JUDGED_FIELDS]) if i not in shape.numeric]
    if words and others and all(map(_NO_NAME.fullmatch, others)):
        return True
    units = sum(map(is_unit, words)) * any(len(word) > 1 or not word.isupper() for word in words)
    is_alone = units == 1 and not all(
        len(c) > 1 and (is_unit(c) or is_id_heading(c)) for c in others
    )
    return 2 * units >= max(len(words), 1) and not is_alone


def _is_subheading(row: Row, shape: _Shape) -> bool:
    if shape.numeric and shape.length > 1 and not "".join(row.cells).strip("-=:"):
        return True  # A rule under the header, or no units at all
    return _are_units(row, shape) or len({*_words_above_numbers(row, shape)}) > 3


def _rivals(header: Row, row: Row, shape: _Shape) -> bool:
    words = _words_above_numbers(row, shape)
    return len(set(words)) == len(shape.numeric) > 1 and not (
        shape.is_headed(header) or not header[0]
    )


def _names(
    path: Path, header: Row, body: list[Row], shape: _Shape, is_sure: bool | None
) -> list[str]:
    """R's write.table gives its row names no heading, so a header may be one field short."""
    names = header.cells[: max(header.filled, shape.width)]
    if len(header.cells) != shape.length - 1 or not (header[0] and body):
        return names
    # An id heading belongs over the first field, unless row names stand before its text.
    if (
        shape.is_headed(header)
        and is_value(shape.rows[-1][1])
        and not (is_sure or 0 in shape.numeric)
    ):
        return names
    if shape.width > header.filled:
        first = [row[0] for row in body if row.cells != header.cells]
        is_shifted = len(set(first)) == len(first) or 0 not in shape.numeric
        return ["", *header.cells[: header.filled]] if is_shifted else names
    if shape.numeric[:1] == [1] and len({*map(_form, names)}) == 1:
        raise InputError(
            f"{path}, line {header.line}: the rows have one more field, which is empty, so "
            f"{quoted(header[0])} may head the ids or the first values; head the ids 'id'"
        )
    return names

"""Which of a file's first rows are titles, which is the header, and where the data start.

A wrong guess here would silently lose a row or shift the names. So a row that spans the table is
passed over only for a clear reason, and what stays ambiguous is refused.
"""

import re
from pathlib import Path
from typing import NamedTuple

from tilewise.io.head import Row
from tilewise.io.shape import (
    JUDGED_FIELDS,
    Shape,
    are_labels,
    are_units,
    form_of,
    is_id_heading,
    is_rising,
    is_word,
    words_above_numbers,
)
from tilewise.io.spelling import is_number, is_value
from tilewise.io.titles import is_title
from tilewise.runtime.errors import InputError, quoted

GCT_VERSIONS = "#1.2", "#1.3"

_DATA_SECTION = re.compile(r"\[(\w+_)?Data\]")  # Of a sequencer's sample sheet


class Header(NamedTuple):
    titles: list[Row]
    row: Row | None
    names: list[str]  # One for each field of a row, empty where it has none
    subheadings: list[Row]  # Units and the like, between the header and the data
    body: list[Row]


def find_header(path: Path, rows: list[Row], has_header: bool | None, needs_one: bool) -> Header:
    """Divide the first rows. `has_header` is the user's word on the first that is no title. In a
    table that `needs_one`, that row is the header whatever it holds.
    """
    at = 2 if len(rows) > 2 and rows[0][0] in GCT_VERSIONS else 0
    sections = (i + 1 for i, row in enumerate(rows[:-1]) if _DATA_SECTION.fullmatch(row[0]))
    at = next(sections, at)
    shape = Shape.of(rows[at:])
    while is_title(rows[at], rows[at + 1 : at + 1 + JUDGED_FIELDS], shape):
        at += 1
    titles, first, body = rows[:at], rows[at], rows[at + 1 :]
    if has_header is False or not (has_header or needs_one or _is_header(path, first, shape)):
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


def _is_header(path: Path, row: Row, shape: Shape) -> bool:
    above = [row[i] for i in shape.numeric]
    if not above or len(row.cells) != shape.length or any(map(is_word, above)):
        return True
    is_named = all(cell.isalpha() and len(cell) > 4 for cell in above)  # Such as `missing`
    if shape.has_id_like_the_rest(row) and not is_named:
        return False
    is_headed = shape.is_headed(row) or is_id_heading(row[1]) or (not row[0] and shape.rows[-1][0])
    if is_headed or not any(map(is_number, above)) or are_labels(row, shape):
        return True
    fraction = r"[.,]\d" if len(above) > 3 else r"[.,]\d\d"
    if any(re.search(fraction, cell) for cell in above) and not is_rising(above):
        return False
    raise InputError(
        f"{path}, line {row.line}: found numbers where the header should be; "
        "set header: true if they are the names, or header: false if they are values"
    )


def _is_subheading(row: Row, shape: Shape) -> bool:
    if row[0].startswith("#q2:"):  # QIIME's types
        return True
    if shape.numeric and shape.length > 1 and not "".join(row.cells).strip("-=:"):
        return True  # A rule under the header, or no units at all
    return are_units(row, shape) or len({*words_above_numbers(row, shape)}) > 3


def _rivals(header: Row, row: Row, shape: Shape) -> bool:
    """Tell whether the row below a header could as well be the header."""
    words = words_above_numbers(row, shape)
    return len(set(words)) == len(shape.numeric) > 1 and not (
        shape.is_headed(header) or not header[0]
    )


def _names(
    path: Path, header: Row, body: list[Row], shape: Shape, is_sure: bool | None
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
    if shape.numeric[:1] == [1] and len({*map(form_of, names)}) == 1:
        raise InputError(
            f"{path}, line {header.line}: the rows have one more field, which is empty, so "
            f"{quoted(header[0])} may head the ids or the first values; head the ids 'id'"
        )
    return names

"""Which of a file's first lines is the header, and what it calls each field of a row.

A wrong guess here would silently lose a row or shift the samples' names. So a line that spans the
table is passed over only for a clear reason, and what stays ambiguous is refused.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from tilewise.runtime.errors import InputError, quoted

MISSING = (
    "",
    "na",
    "nan",
    "n/a",
    "#n/a",
    "#na",
    "n.a.",
    "<na>",
    "null",
    "none",
)  # In any letter case
GCT_VERSIONS = "#1.2", "#1.3"
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")

# What people call the column of ids. An id itself, such as "gene1", does not match.
_ID_HEADING = re.compile(
    r"#? ?((\D*[ _.-])?(id|name|symbol|ref|description|accession)s?|(?-i:\D*[a-z]ID)|gid|y?orf"
    r"|(gene|probe|probeset|feature|transcript|protein|mirna|ensembl|entrez|sample|patient|subject)"
    r"(s|id|name|[ _.]\D+)?)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Row:
    line: int
    stop: int  # Where the line ends, in bytes after decompression
    cells: list[str]
    is_prose: bool = False  # Its commas are followed by spaces.

    @property
    def filled(self) -> int:
        """Return the row's length without its trailing empty cells."""
        return next((i + 1 for i in reversed(range(len(self.cells))) if self.cells[i]), 0)

    @property
    def has_number(self) -> bool:
        return any(map(NUMBER.fullmatch, self.cells[1:]))

    @property
    def is_values(self) -> bool:
        return self.filled > 1 and all(map(is_value, self.cells[1:]))

    @property
    def has_id_heading(self) -> bool:
        return is_id_heading(self.cells[0])

    @property
    def is_comment(self) -> bool:
        return self.cells[0].startswith(("#", "!"))


def is_id_heading(cell: str) -> bool:
    return bool(_ID_HEADING.fullmatch(cell))


def is_value(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell)) or cell.lower().lstrip("+-") in (*MISSING, "inf")


def find_header(path: Path, rows: list[Row]) -> tuple[int, list[str]]:
    """Return the header's index among `rows`, and a name for each field. Above it are titles."""
    wide = [row for row in rows if row.filled > 1 or (len(row.cells) > 1 and row is rows[-1])]
    if len(wide) > 1 and rows[0].cells[0] in GCT_VERSIONS:
        del wide[0]  # GCT's line of sizes
    if not wide:
        raise InputError(
            f"{path}, line {rows[0].line}: found one column only; "
            "separate the columns with commas, tabs or semicolons"
        )
    body = [row for row in wide if row.has_number] or wide
    lengths = Counter(len(row.cells) for row in body)
    length = max(lengths, key=lambda n: (lengths[n], n == len(wide[0].cells), n))
    width = max(row.filled for row in body if len(row.cells) == length)

    spanning = [row for row in wide if width - 1 <= row.filled <= length]
    if (
        len(spanning) > 2
        and _is_title(spanning[0])
        and not any(row.is_prose for row in spanning[1:])
    ):
        del spanning[0]
    header = _choose(path, spanning or wide)
    above = [row for row in wide if row.line < header.line and not row.is_comment]
    if _is_like_data(header, body[-1]) and not _numbers_are_names(header, length):
        if not above:
            raise InputError(
                f"{path}, line {header.line}: found numbers where the header should be; put a "
                "header above them or, if they are the names, head the first column 'id'"
            )
        header = above[-1]  # It does not fit the rows, which the scanner will say.
    elif above and header.has_number and not header.is_values and not header.has_id_heading:
        header = above[-1]
    return rows.index(header), _names(path, header, body[-1], length, width)


def _is_title(row: Row) -> bool:
    """A name in a header may hold a comma and a space too, but only inside its quotes."""
    quoted_comma = any(", " in cell for cell in row.cells)
    return row.is_prose and not (quoted_comma or row.has_id_heading or not row.cells[0])


def _choose(path: Path, spanning: list[Row]) -> Row:
    for row, following in pairwise(spanning):
        if following.has_id_heading and (
            not row.has_id_heading or (row.filled < following.filled and not following.has_number)
        ):
            continue
        if row.is_values or (row.has_id_heading and (following.has_number or not row.is_comment)):
            return row
        if following.has_number or following.is_values or following is spanning[-1]:
            is_prose = row.cells[0].startswith(("# ", "!")) and not row.has_id_heading
            return following if is_prose else row
        if row.has_id_heading or not row.cells[0]:  # A second header row follows, as in TCGA's.
            return row
        if not row.is_comment:
            raise InputError(
                f"{path}, lines {row.line} and {following.line}: both look like the header; "
                "remove the one that is not, or start the upper one with # if it is a title"
            )
    return spanning[-1]


def _is_like_data(row: Row, data: Row) -> bool:
    """Tell whether a row has a value wherever a row of data has a number."""
    above = [a for a, b in zip(row.cells[1:], data.cells[1:], strict=False) if NUMBER.fullmatch(b)]
    return row.is_values or (row.has_number and row is not data and all(map(is_value, above)))


def _numbers_are_names(row: Row, length: int) -> bool:
    is_headed = not row.cells[0] or any(map(is_id_heading, row.cells[:2]))
    return is_headed or len(row.cells) == length - 1


def _names(path: Path, header: Row, data: Row, length: int, width: int) -> list[str]:
    """Rows have `length` fields, of which `width` are ever filled."""
    names = header.cells[: max(header.filled, width)]
    # An id heading belongs over the first field, unless R has put row names before its text.
    has_row_names = not all(map(is_value, data.cells[1:2]))
    if (
        len(header.cells) != length - 1
        or (header.has_id_heading and not has_row_names)
        or not names[0]
    ):
        return names
    if width > header.filled:  # R's write.table gives the ids no heading.
        return ["", *header.cells[: header.filled]]
    raise InputError(
        f"{path}, line {header.line}: the rows have one more field, which is empty, so "
        f"{quoted(names[0])} may head the ids or the first values; head the ids 'id'"
    )

"""A file's first lines, and those lines cut into rows of cells at a given separator."""

import codecs
import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tilewise.io.files import decode, open_bytes
from tilewise.io.lines import rest_of_line
from tilewise.io.quotes import UNDECIDED, Quoting, end_of_quoted
from tilewise.io.spelling import is_number
from tilewise.runtime.errors import InputError

SEPARATORS = "\t;,| "  # In order of preference

# Reading stops at so many rows in so many bytes, so that wide and narrow tables cost about alike.
_ENOUGH = (200, 1 << 15), (12, 1 << 18), (6, 1 << 21), (2, 1 << 26)
_MOST_LINES, _MOST_CELLS, _SEARCHED = 20_000, 10_000_000, 1 << 14
_MOST_TEXT = 64_000_000  # Of one cell, and of all the comments above the data
_QUOTE, _TAB, _SPACE, _NEWLINE = b'"\t \n'
_GEO = re.compile(rb'"?!(series|sample|platform)_', re.IGNORECASE)
_GCT_SIZES = re.compile(rb"#1\.3\W+\d+\W+\d+\W+\d+\W+(\d+)")


class Line(NamedTuple):
    number: int  # Counted from 1
    start: int  # In bytes, after decompression
    stop: int
    raw: bytes  # Without its ending


@dataclass(frozen=True)
class Row:
    line: int
    start: int
    stop: int
    cells: list[str]
    is_prose: bool = False  # Its separators are followed by spaces, as punctuation is.

    @cached_property
    def filled(self) -> int:
        """Return the row's length without its trailing empty cells."""
        return next((i + 1 for i in reversed(range(len(self.cells))) if self.cells[i]), 0)

    @cached_property
    def has_number(self) -> bool:
        return any(map(is_number, self.cells))

    @property
    def is_comment(self) -> bool:
        return self.cells[0].startswith(("#", "!"))

    def __getitem__(self, field: int) -> str:
        return self.cells[field] if field < len(self.cells) else ""


@dataclass(frozen=True)
class Head:
    lines: list[Line]
    newline: bytes
    is_whole: bool  # The file has no more.

    def has_quotes(self, separator: str) -> bool:
        """Tell whether any cell is properly quoted within one line."""
        gap = re.escape(separator).encode()
        cell = re.compile(rb'(^|%b) *"[^"]*[^"%b]"+ *(%b|$)' % (gap, gap, gap))
        return any(b'"' in line.raw and cell.search(line.raw[:_SEARCHED]) for line in self.lines)


def read_head(text: Path, path: Path, everything: bool = False) -> Head:
    """Read the first lines of `text`, but for GEO's descriptions. `path` names it in messages."""
    with open_bytes(text) as file:
        start = file.read(1 << 12 if b"\n" in file.peek(1) else 1 << 24)
    newline = b"\r" if b"\n" not in start and b"\r" in start[:-1] else b"\n"
    sizes = _GCT_SIZES.search(start[:4096])

    lines, number, size, comments = list[Line](), 0, 0, 0
    rows = -int(sizes[1]) if sizes else 0  # Neither comments nor annotations count.
    with open_bytes(text) as file:
        at = len(file.read(3 * start.startswith(codecs.BOM_UTF8)))
        while raw := rest_of_line(file, newline, path):
            line = Line(number := number + 1, at, at := at + len(raw), raw.rstrip(b"\r\n"))
            comments += len(raw) * raw.startswith(b"#")
            _check_size(raw, comments, f"{path}, line {number}")
            if rows > 0 or not _GEO.match(raw):
                lines.append(line)
                rows += not raw.startswith(b"#") and bool(line.raw.strip(SEPARATORS.encode()))
                size += len(raw)
            is_enough = any(rows >= count and size >= least for count, least in _ENOUGH)
            if not everything and (is_enough or number >= _MOST_LINES):
                return Head(lines, newline, False)
    return Head(lines, newline, True)


def _check_size(raw: bytes, comments: int, place: str) -> None:
    separators = max(map(raw.count, SEPARATORS.encode())) if len(raw) > _MOST_CELLS else 0
    if separators > _MOST_CELLS:
        raise InputError(
            f"{place}: over {_MOST_CELLS:,} cells; check that it is a table, or save it transposed"
        )
    if comments > _MOST_TEXT or (len(raw) > _MOST_TEXT and separators < len(raw) // 1000):
        raise InputError(
            f"{place}: over {_MOST_TEXT // 10**6} MB of comments or of text without separators; "
            "check that it is a table"
        )


def split_rows(head: Head, separator: str) -> Iterator[Row]:
    """Yield the rows that hold any text. A quoted cell may make one row of several lines."""
    joined, at, done = b"\n".join([*(line.raw for line in head.lines), b"\0"]), 0, 0
    quoting = Quoting(head.is_whole, head.has_quotes(separator))
    for i, line in enumerate(head.lines):
        start, at = at, at + len(line.raw) + 1
        if start < done:
            continue
        text, last = decode(line.raw).replace("\r", " "), line
        if (cells := _simple_cells(text, separator)) is None:
            cells, done = _quoted_cells(joined, start, ord(separator), quoting)
            last = head.lines[i + joined.count(b"\n", start, done - 1)] if cells else line
        if any(cells):
            pause = f"{separator} "
            pauses = pause in text and text.count(pause) - "".join(cells).count(pause)
            is_prose = separator in ",;" and pauses >= len(cells) - 1 > 0
            yield Row(line.number, line.start, last.stop, cells, is_prose)


def _simple_cells(text: str, separator: str) -> list[str] | None:
    """Cut a line whose quotes, if it has any, are as the standard for CSV has them."""
    if '"' not in text:
        return text.split() if separator == " " else [*map(str.strip, text.split(separator))]
    text = text.strip().replace("\t", " ") if separator == " " else text
    try:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return None
    return None if any(cell[:1] == "\t" for cell in cells) else [*map(str.strip, cells)]


def _quoted_cells(text: bytes, at: int, separator: int, quoting: Quoting) -> tuple[list[str], int]:
    """Return a row's cells and where it ends. There are none if the head ends within its quotes."""
    gaps = b" \t" if separator == _SPACE else bytes([separator])
    blanks, cells, size = b" \r" if separator == _TAB else b" \t\r", list[str](), len(text) - 1
    while True:
        while text[at] in blanks:
            at += 1
        if separator == _SPACE and text[at] == _NEWLINE:
            return cells, at + 1
        start = end = at
        if text[at] == _QUOTE:
            end = end_of_quoted(text, start, size, separator, _NEWLINE, quoting)
        if end == UNDECIDED and not quoting.is_last:
            return [], size
        at = max(start, end)
        while text[at] not in gaps and text[at] != _NEWLINE:
            at += 1
        cell = text[start + 1 : end - 1].replace(b'""', b'"') if end > start else text[start:at]
        cells.append(decode(cell).strip())
        if text[at] == _NEWLINE:
            return cells, at + 1
        at += 1

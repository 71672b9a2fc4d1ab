"""The one decision on how a file is written, and where in it the table is."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from tilewise.io.convert import as_text, is_workbook
from tilewise.io.files import open_bytes
from tilewise.io.head import Head, Line, Row, read_head, split_rows
from tilewise.io.header import GCT_VERSIONS, find_header
from tilewise.io.lines import size_in_advance
from tilewise.io.marks import find_spelling
from tilewise.io.separators import find_separator
from tilewise.io.spelling import Spelling
from tilewise.runtime.errors import InputError

_JUDGED_CELLS, _TAIL_BYTES, _SEARCHED_BYTES = 4000, 1 << 14, 1 << 22
_FOOTNOTE = re.compile(r"[#*†]+ |\W*(source|note|footnote|legend|abbreviation)s? ?:", re.IGNORECASE)
_FLOAT = re.compile(r"-?\d+\.\d+")
_SENTENCE = re.compile(r"\S+ +\S+ +\S")


@dataclass(frozen=True)
class Options:
    """These are the user's settings for a file that is ambiguous, and what its purpose implies."""

    sheet: str | None = None
    separator: str | None = None
    decimal: str = "auto"
    header: bool | None = None
    needs_columns: bool = True  # A single column would be of no use.
    is_small: bool = False  # All its rows are wanted at once, as text.


@dataclass(frozen=True)
class Outline:
    path: Path  # The user's file, for messages
    text: Path  # The file that is read: the same, or its copy as text
    names: list[str]  # One for each field of a row, empty where the header has none
    head: list[Row]  # The first rows of data
    separator: str = ""  # Parquet has none.
    newline: bytes = b"\n"
    spelling: Spelling = field(default_factory=Spelling)
    header_line: int = 0  # Counted from 1, or 0 without a header
    titles: list[Row] = field(default_factory=list)
    subheadings: list[Row] = field(default_factory=list)
    tail: list[Row] = field(default_factory=list)  # The last rows, where they can be reached
    footnotes: list[Row] = field(default_factory=list)
    start: int = 0  # Of the data, in bytes after decompression
    stop: int | None = None  # None in a compressed file, which only reading can measure
    first_line: int = 1
    has_quotes: bool = False  # Whoever wrote it quotes cells.
    is_numeric: list[bool] = field(default_factory=list)  # For each field, where it has a type

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.header_line}" if self.header_line else str(self.path)

    @property
    def filled_names(self) -> list[str]:
        """Return the names, with V1, V2, ... for the fields that have none, as R does."""
        spare = (f"V{i + 1}" for i in range(len(self.names)))
        given = set(self.names)
        return [a or b + "_" * (b in given) for a, b in zip(self.names, spare, strict=True)]

    @property
    def gct_sizes(self) -> list[int]:
        """Return the rows and columns of data that a GCT file states, and in version 1.3 those of
        annotation. Other files state none.
        """
        titles = [row.cells[: row.filled] for row in self.titles]
        is_gct = len(titles) == 2 and titles[0][0] in GCT_VERSIONS
        return list(map(int, titles[1])) if is_gct and all(map(str.isdecimal, titles[1])) else []

    @property
    def text_fields(self) -> list[int]:
        """List the fields before the first and after the last that is typed as numbers."""
        numeric = [i for i, is_numeric in enumerate(self.is_numeric) if is_numeric]
        return [*range(numeric[0]), *range(numeric[-1] + 1, len(self.names))] if numeric else []

    def without_rows(self, count: int) -> Self:
        """Return the table less its first rows of data."""
        if not count:
            return self
        last = self.head[count - 1]
        return replace(self, head=self.head[count:], start=last.stop, first_line=_after(last))


@contextmanager
def open_table(path: Path, options: Options, scratch: Path | None = None) -> Iterator[Outline]:
    """Give the outline of a file in any form. A copy as text, if it needs one, is in `scratch`."""
    if is_parquet(path):
        from tilewise.io.parquet import read_first_rows

        names, rows, is_numeric = read_first_rows(path, options.is_small)
        yield Outline(path, path, names, rows, is_numeric=is_numeric)
    else:
        with as_text(path, options.sheet, scratch) as text:
            yield read_outline(path, text, options)


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(5) == b"PAR1\x15"


def read_outline(path: Path, text: Path, options: Options) -> Outline:
    """`text` is the file, or its copy as text."""
    head, is_typed = read_head(text, path, options.is_small), is_workbook(path)
    separator = "\t" if is_typed else options.separator
    separator = separator or find_separator(head, options.needs_columns)
    if not (rows := [*split_rows(head, separator)] or _unfinished(head, separator)):
        raise InputError(f"{path}: the file is empty; give a table with a header row")
    titles, header, names, subheadings, body = find_header(
        path, rows, options.header, options.is_small
    )
    if options.needs_columns and len(names) < 2:
        raise InputError(
            f"{path}, line {rows[0].line}: found one column only; "
            "separate the columns with commas, tabs or semicolons"
        )
    above = [header, *subheadings][-1]
    start, first_line = (above.stop, _after(above)) if above else (body[0].start, body[0].line)

    stop = size_in_advance(text)
    tail = body if head.is_whole else _last_rows(text, stop, head, separator) if stop else []
    footnotes = _footnotes(tail, len(names)) if stop or options.is_small else []
    if footnotes:
        stop, tail = footnotes[0].start, tail[: -len(footnotes)]
        body = tail if head.is_whole else body

    judged = body + ([] if head.is_whole else tail + _marked_rows(text, head, separator, body))
    columns, decimal = _columns(judged, len(names)), options.decimal
    if is_typed and decimal == "auto" and any(_FLOAT.fullmatch(c) for own in columns for c in own):
        decimal = "."  # A workbook's own numbers are written so.
    spelling = find_spelling(columns, separator, decimal)
    if spelling.doubt and not options.is_small:
        line = next(row.line for row in judged if spelling.doubt in "\n".join(row.cells))
        raise InputError(f"{path}{f', line {line}' if line else ''}: {spelling.explain_doubt()}")
    return Outline(
        path,
        text,
        names,
        body,
        separator,
        head.newline,
        spelling,
        header.line if header else 0,
        titles,
        subheadings,
        tail[-8:],
        footnotes,
        start,
        stop,
        first_line,
        head.has_quotes(separator),
    )


def _unfinished(head: Head, separator: str) -> list[Row]:
    """Return the rows of a head whose very first quote does not close within it."""
    return [*split_rows(replace(head, is_whole=True), separator)]


def _after(row: Row) -> int:
    return row.line + 1 + sum(cell.count("\n") for cell in row.cells)


def _columns(rows: list[Row], length: int) -> list[list[str]]:
    """Return evenly spread columns, as many as are quick to judge."""
    step = len(rows) * length // _JUDGED_CELLS + 1
    step = min(step, max(length // 20, 1)) | 1  # An odd step meets each kind of a pair.
    return [[row[i] for row in rows] for i in range(0, length, step)]


def _last_rows(text: Path, size: int, head: Head, separator: str) -> list[Row]:
    """Return the rows of the file's last bytes, whose lines have no numbers."""
    with text.open("rb") as file:
        at = file.seek(max(size - _TAIL_BYTES, head.lines[-1].start) - 1)
        cut, *pieces = file.read().split(head.newline)
    lines, at = list[Line](), at + len(cut) + 1
    for piece in pieces:
        lines.append(Line(0, at, at := at + len(piece) + 1, piece.rstrip(b"\r")))
        if piece.count(b'"') % 2:  # The lines so far may lie within a quoted cell.
            lines.clear()
    return [*split_rows(Head(lines, head.newline, True), separator)]


def _footnotes(rows: list[Row], length: int) -> list[Row]:
    """Return the last rows that are each one note: marked as one, or a sentence after a gap."""
    count = 0
    while count < len(rows) - 1 and _is_one_text(rows[-1 - count], length):
        count += 1
    for at in range(len(rows) - count, len(rows)):
        row, is_apart = rows[at], rows[at].start > rows[at - 1].stop
        is_ragged = len(row.cells) != length
        is_marked = _FOOTNOTE.match(row[0]) or (is_ragged and row[0].startswith(("*", "†")))
        if is_marked or (is_apart and _SENTENCE.match(row[0])):
            return rows[at:]
    return []


def _is_one_text(row: Row, length: int) -> bool:
    return length > 1 and (row.filled == 1 or (row.is_prose and len(row.cells) != length))


def _marked_rows(text: Path, head: Head, separator: str, body: list[Row]) -> list[Row]:
    """Where the first rows have only small whole numbers, look further for a point or a comma."""
    telling = re.compile(r"-?\d+[.,]\d.*|\d{4,}")
    if separator == "," or any(telling.fullmatch(c) for row in body for c in row.cells[1:200]):
        return []
    with open_bytes(text) as file:
        file.read(head.lines[-1].stop)
        later = file.read(_SEARCHED_BYTES).split(head.newline)[:-1]
    marked = [line for line in later if b"." in line or b"," in line]
    lines = [Line(0, 0, 0, line) for line in marked[:: len(marked) // 100 + 1]]
    return [*split_rows(Head(lines, head.newline, True), separator)]

"""Find the table in a text file from its first lines: separator, decimal mark and header."""

import codecs
import csv
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from tilewise.io.files import decode, open_bytes
from tilewise.io.header import GCT_VERSIONS, NUMBER, Row, find_header, is_value
from tilewise.io.lines import rest_of_line
from tilewise.runtime.errors import InputError, quoted

_SEPARATORS = "\t;, "  # In order of preference
_HEAD_LINES, _HEAD_BYTES, _FEWEST_LINES, _MOST_LINES = 200, 1 << 18, 6, 20_000
_MOST_CELLS = 10_000_000  # Of a line
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GCT_SIZES = re.compile(rb"#1\.3\W+\d+\W+\d+\W+\d+\W+(\d+)")


@dataclass(frozen=True)
class Table:
    path: Path  # The user's file, for messages
    text: Path  # The file that is read: the same, or its copy as text
    separator: str
    decimal: str
    newline: bytes
    names: list[str]  # One for each field of a row
    header_line: int  # Counted from 1
    titles: list[Row]  # The lines above the header
    head: list[Row]  # The first rows below it
    before_body: Row  # The header, or the last row that is skipped

    @property
    def gct_sizes(self) -> list[int]:
        """Return the rows and columns of data that a GCT file states, and in version 1.3 those of
        annotation. Other files state none.
        """
        titles = [row.cells[: row.filled] for row in self.titles]
        is_gct = len(titles) == 2 and titles[0][0] in GCT_VERSIONS
        return list(map(int, titles[1])) if is_gct and all(map(str.isdecimal, titles[1])) else []

    def without_rows(self, count: int) -> Self:
        """Return the table less its first rows."""
        if not count:
            return self
        return replace(self, head=self.head[count:], before_body=self.head[count - 1])


def find_table(path: Path, decimal: str = "auto", text: Path | None = None) -> Table:
    """`text` is the file's copy as text, where `convert` made one."""
    newline, places, lines = _read_head(text or path)
    if not lines:
        raise InputError(f"{path}: the file is empty; give a table with a header row and numbers")
    separator = _separator([line for line in lines if not line.startswith("#")] or lines)
    rows = [
        Row(*place, _cells(line, separator), is_prose=separator == "," and ", " in line)
        for place, line in zip(places, lines, strict=True)
    ]
    at, names = find_header(path, rows)
    titles, header, head = rows[:at], rows[at], rows[at + 1 :]
    if decimal == "auto":
        decimal = decimal_mark(path, separator, head)
    return Table(
        path, text or path, separator, decimal, newline, names, header.line, titles, head, header
    )


def _read_head(path: Path) -> tuple[bytes, list[tuple[int, int]], list[str]]:
    """Return the line ending, and the first lines that hold any text with their numbers and
    ends."""
    with open_bytes(path) as file:
        start = file.read(1 << 12 if b"\n" in file.peek(1) else 1 << 24)
    newline = b"\r" if b"\n" not in start and b"\r" in start[:-1] else b"\n"
    sizes = _GCT_SIZES.search(start[:4096])

    places, lines = [], []
    number = stop = size = 0
    rows = -int(sizes[1]) if sizes else 0  # Neither comments nor annotations count.
    with open_bytes(path) as file:
        while number < _MOST_LINES and (raw := rest_of_line(file, newline, path)):
            number, stop = number + 1, stop + len(raw)
            line = raw.removeprefix(codecs.BOM_UTF8).rstrip(b"\r\n").replace(b"\r", b" ")
            if len(line) > _MOST_CELLS and max(map(line.count, _SEPARATORS.encode())) > _MOST_CELLS:
                raise InputError(
                    f"{path}, line {number}: over {_MOST_CELLS:,} cells; check that it is a table, "
                    "or save it transposed"
                )
            is_metadata = line.startswith((b"!", b'"!'))  # GEO's can be as wide as its table.
            if line.strip(_SEPARATORS.encode() + b'"') and not is_metadata:
                places.append((number, stop))
                lines.append(line)
                rows, size = rows + (not line.startswith(b"#")), size + len(line)
            if rows >= (_FEWEST_LINES if size > _HEAD_BYTES else _HEAD_LINES):
                break
    texts = decode(b"\n".join(line.replace(b"\n", b" ") for line in lines))
    return newline, places, texts.split("\n") if lines else []


def _cells(text: str, separator: str) -> list[str]:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    text = text.strip().replace("\t", " ") if separator == " " else text
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _separator(lines: list[str]) -> str:
    present = [s for s in _SEPARATORS if any(s in line for line in lines)] or [","]
    if len(present) == 1:
        return present[0]
    fits = {separator: _fit(lines, separator) for separator in present}
    has_numbers, regular, *_ = fits.get("\t", (False, 0))
    if has_numbers and 2 * regular >= min(len(lines), 20) - 1:
        return "\t"  # Names hold the other separators, but no tabs.
    return max(fits, key=fits.__getitem__)


def _fit(lines: list[str], separator: str) -> tuple[bool, int, int, int]:
    """Measure how well a separator suits the lines: whether it yields numbers, in how many rows it
    yields the same number of cells, and how many values and cells it yields.
    """
    rows = [_cells(line, separator)[1:] for line in lines[-20:]]
    sampled = [cell for row in rows for cell in row[:300]]
    values = sum(map(is_value, sampled))
    lengths = Counter(len(row) for row in rows[1:] or rows if row)
    regular = max(lengths.values(), default=0)
    # Spaces also pad other separators and split names, so they must leave no cell like "1,".
    if separator == " " and any(cell[-1:] in (",", ";") for cell in sampled[-300:]):
        return False, 0, 0, 0
    return values > 0, regular, values, len(sampled)


def decimal_mark(path: Path, separator: str, body: list[Row]) -> str:
    numbers = [
        (row.line, cell) for row in body for cell in row.cells[1:200] if NUMBER.fullmatch(cell)
    ]
    marked = {mark: [number for number in numbers if mark in number[1]] for mark in ",."}
    # Without evidence, go by custom: semicolons are used where the comma marks decimals.
    mark = max(",." if separator == ";" else ".,", key=lambda mark: len(marked[mark]))

    # Counts with thousands separators are small whole numbers beside ones like 1,234.
    all_grouped = marked[mark] and all(_GROUPED.fullmatch(cell) for _, cell in marked[mark])
    many_whole = len(marked[mark]) < 0.95 * len(numbers)
    if all_grouped and (many_whole if separator == ";" else mark == ","):
        line, cell = marked[mark][0]
        raise InputError(
            f"{path}, line {line}: the {mark!r} in {quoted(cell)} may mark decimals or thousands; "
            f"set decimal: {mark!r}, or save the file without thousands separators"
        )
    return mark

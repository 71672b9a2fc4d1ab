"""Find the table in a text file from its first lines: separator, decimal mark and header."""

import codecs
import csv
import re
from dataclasses import dataclass
from pathlib import Path

from tilewise.errors import InputError, quoted
from tilewise.text.chunks import rest_of_line
from tilewise.text.files import open_bytes
from tilewise.text.header import NUMBER, Row, find_header, is_value

_SEPARATORS = "\t;, "  # In order of preference
_HEAD_LINES, _HEAD_BYTES, _FEWEST_LINES = 200, 1 << 18, 6
_SAMPLED_CHARACTERS = 2000
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Table:
    path: Path
    separator: str
    decimal: str
    newline: bytes
    names: list[str]  # One for each field of a row; the first belongs to the ids
    header_line: int  # Counted from 1
    body_start: int  # In bytes, after decompression
    titles: list[int]  # Lines of text above the header


@dataclass(frozen=True)
class _Line:
    number: int
    stop: int
    text: str


def find_table(path: Path, decimal: str = "auto") -> Table:
    newline, lines = _read_head(path)
    if not lines:
        raise InputError(f"{path}: the file is empty; give a table with a header row and numbers")
    separator = max(_SEPARATORS, key=lambda separator: _fit(lines, separator))
    rows = [Row(line.number, _cells(line.text, separator)) for line in lines]
    header, names = find_header(path, rows)
    if "\ufffd" in lines[header].text:
        raise not_utf8(path, lines[header].number)
    if decimal == "auto":
        decimal = _decimal_mark(path, separator, rows[header + 1 :])
    titles = [line.number for line in lines[:header]]
    return Table(
        path, separator, decimal, newline, names, lines[header].number, lines[header].stop, titles
    )


def not_utf8(path: Path, line: int) -> InputError:
    return InputError(
        f"{path}, line {line}: the text is not UTF-8; save the file as UTF-8 CSV or TSV"
    )


def _read_head(path: Path) -> tuple[bytes, list[_Line]]:
    """The line ending, and the first lines that hold any text."""
    with open_bytes(path) as file:
        start = file.read(1 << 12 if b"\n" in file.peek(1) else 1 << 24)
    if b"\0" in start[:4096]:
        raise not_utf8(path, 1)
    newline = b"\r" if b"\n" not in start and b"\r" in start[:-1] else b"\n"

    lines: list[_Line] = []
    number = stop = 0
    with open_bytes(path) as file:
        while raw := rest_of_line(file, newline, path):
            number, stop = number + 1, stop + len(raw)
            text = raw.removeprefix(codecs.BOM_UTF8).decode(errors="replace").rstrip("\r\n")
            if text.strip(_SEPARATORS + '"'):
                lines.append(_Line(number, stop, text.replace("\r", " ")))
            if len(lines) >= (_FEWEST_LINES if stop > _HEAD_BYTES else _HEAD_LINES):
                break
    return newline, lines


def _cells(text: str, separator: str) -> list[str]:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    text = text.strip().replace("\t", " ") if separator == " " else text
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _fit(lines: list[_Line], separator: str) -> tuple[int, int]:
    """How well a separator suits the lines: first by the values it yields, then by the cells."""
    rows = [_cells(line.text[:_SAMPLED_CHARACTERS], separator)[1:] for line in lines[-20:]]
    # A space also follows the comma in "1, 2" and splits names, so it must split every row well.
    if separator == " " and not all(map(is_value, rows[-1][:-1] or rows[-1])):
        return 0, 0
    return sum(is_value(cell) for row in rows for cell in row), sum(map(len, rows))


def _decimal_mark(path: Path, separator: str, body: list[Row]) -> str:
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

"""Find the table in a text file from its first lines: separator, decimal mark and header."""

import codecs
import csv
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tilewise.errors import InputError, counted, quoted
from tilewise.text.chunks import open_bytes, rest_of_line

MISSING = ("", "na", "nan", "n/a", "#n/a", "<na>", "null", "none")  # In any letter case

_SEPARATORS = "\t;, "  # In order of preference
_HEAD_LINES, _HEAD_BYTES, _FEWEST_LINES = 200, 1 << 18, 6
_SAMPLED_CHARACTERS = 2000
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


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
    rows = [_cells(line.text, separator) for line in lines]
    header, width = _find_header(path, lines, rows)
    names = rows[header][:width]
    if len(names) < width:  # R's write.table gives the ids no heading.
        names.insert(0, "")
    if "\ufffd" in lines[header].text:
        raise not_utf8(path, lines[header].number)
    if decimal == "auto":
        decimal = _decimal_mark(path, separator, lines[header + 1 :], rows[header + 1 :])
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
    text = text.strip() if separator == " " else text
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _is_value(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) or cell.lower() in MISSING


def _fit(lines: list[_Line], separator: str) -> tuple[int, int]:
    """How well a separator suits the lines: first by the values it yields, then by the cells."""
    rows = [_cells(line.text[:_SAMPLED_CHARACTERS], separator)[1:] for line in lines[-20:]]
    # A space also follows the comma in "1, 2" and splits names, so it must split every row well.
    if separator == " " and not all(map(_is_value, rows[-1][:-1] or rows[-1])):
        return 0, 0
    return sum(_is_value(cell) for row in rows for cell in row), sum(map(len, rows))


def _filled(row: list[str]) -> int:
    """The length of a row without its trailing empty cells."""
    return next((i + 1 for i in reversed(range(len(row))) if row[i]), 0)


def _holds_values(row: list[str]) -> bool:
    cells = row[1 : _filled(row)]
    return bool(cells) and all(map(_is_value, cells))


def _find_header(path: Path, lines: list[_Line], rows: list[list[str]]) -> tuple[int, int]:
    """The header's index and the table's width. Lines above the header are titles or comments."""
    if max(map(len, rows)) < 2:
        raise InputError(
            f"{path}, line {lines[0].number}: found one column only; "
            "separate the columns with commas, tabs or semicolons"
        )
    first_values = next((i for i, row in enumerate(rows) if _holds_values(row)), 0)
    body = [row for row in rows[first_values:] if len(row) > 1] or rows
    lengths = Counter(map(len, body))
    usual = max(
        lengths, key=lambda length: (lengths[length], length == len(rows[first_values - 1]))
    )
    width = max(_filled(row) for row in body if len(row) == usual)

    # A header spans the table. Where none does, the widest line is the header of ragged rows.
    above = range(first_values + 1)
    spanning = [i for i in above if _filled(rows[i]) >= max(width - 1, 2)]
    named = [i for i in spanning if not _holds_values(rows[i])]
    uncommented = [i for i in named if not lines[i].text.startswith(("#", "!"))]
    header = max(uncommented or named[-1:] or spanning or above, key=lambda i: _filled(rows[i]))

    names = rows[header][: _filled(rows[header])]
    if _holds_values(names) and _are_measurements(names[1:], rows[:header]):
        raise InputError(
            f"{path}, line {lines[header].number}: found numbers where the header should be; "
            f"put a line above it with a name for each of the {counted(width, 'column')}"
        )
    rows[header] = names
    return header, max(len(names), width if width == len(names) + 1 else 0)


def _are_measurements(cells: list[str], above: list[list[str]]) -> bool:
    """Whether a line of numbers is data, and not a header of numbered samples."""
    fractions = sum(not cell.isdigit() for cell in cells)
    return 2 * fractions > len(cells) or any(_filled(row) > 1 for row in above)


def _decimal_mark(path: Path, separator: str, lines: list[_Line], rows: list[list[str]]) -> str:
    numbers = [
        (line.number, cell)
        for line, row in zip(lines, rows, strict=True)
        for cell in row[1:200]
        if _NUMBER.fullmatch(cell)
    ]
    with_comma = [(number, cell) for number, cell in numbers if "," in cell]
    if sum("." in cell for _, cell in numbers) > len(with_comma):
        return "."
    if with_comma and separator != ";" and all(_GROUPED.fullmatch(cell) for _, cell in with_comma):
        number, cell = with_comma[0]
        raise InputError(
            f"{path}, line {number}: the comma in {quoted(cell)} may mark decimals or thousands; "
            "set decimal: ',' or save the file without thousands separators"
        )
    return "," if with_comma or separator == ";" else "."

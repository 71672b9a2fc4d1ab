"""How a file is written, judged from its first lines: separator, decimal mark and header."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from tilewise.io.files import decode, open_bytes
from tilewise.io.header import NUMBER, Row
from tilewise.io.table import decimal_mark
from tilewise.runtime.errors import InputError, quoted
from tilewise.tables.plan import Source

MAX_COLUMNS = 20_000

_SEPARATORS = "\t;,| "  # In order of preference
_HEAD_BYTES, _HEAD_ROWS, _HEAD_CELLS = 1 << 22, 200, 20_000
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Dialect:
    separator: str
    decimal: str
    newline: bytes
    names: list[str]  # Empty where the header has none
    start: int  # Of the first row, in bytes
    first_line: int
    bytes_per_cell: float
    notes: list[str]


def find_dialect(source: Source, text: Path) -> Dialect:
    """`text` is the file, or its copy as text."""
    with open_bytes(text) as file:
        head = file.read(_HEAD_BYTES)
    choices = source.separator or [s for s in _SEPARATORS if s.encode() in head] or ","
    readings = {separator: [*_rows(head, separator)] for separator in choices}
    separator = max(readings, key=lambda s: _fit(readings[s], s))
    if not source.separator and not _fit(readings[separator], separator)[0]:
        separator = ","  # There is one column.
    if not (rows := readings.get(separator) or [*_rows(head, separator)]):
        raise InputError(f"{source.path}: the file is empty; give a table with a header row")

    at = next(i for i in range(len(rows)) if not _is_title(rows[i], rows[i + 1 :]))
    first, body = rows[at], rows[at + 1 :]
    notes = [f"line {row.line} is taken for a title, and skipped" for row in rows[:at]]
    if _has_header(source, first):
        names, start = _names(source, first, body), first.stop
    else:
        names, body = [""] * len(first.cells), rows[at:]
        start = rows[at - 1].stop if at else 3 * head.startswith(codecs.BOM_UTF8)
        notes.append("there is no header, so the columns are called V1, V2, ...")
    line = len(_LINE.findall(head[:start].removeprefix(codecs.BOM_UTF8))) + 1
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{source.path}: over {MAX_COLUMNS:,} columns; save the table transposed")

    decimal = source.decimal
    if decimal == "auto":
        values = [Row(row.line, row.stop, ["", *row.cells]) for row in body]
        decimal = "." if separator == "," else decimal_mark(Path(source.path), separator, values)
    newline = b"\r" if head[: first.stop].endswith(b"\r") else b"\n"
    density = (rows[-1].stop - start) / max(len(body) * len(names), 1)
    return Dialect(separator, decimal, newline, names, start, line, density, notes)


def _rows(head: bytes, separator: str) -> Iterator[Row]:
    """Return the first rows that are not blank."""
    stop, cells_seen, raw = 0, 0, ""

    def lines() -> Iterator[str]:
        nonlocal stop, raw
        for match in _LINE.finditer(head):
            stop, raw = match.end(), decode(match[0].removeprefix(codecs.BOM_UTF8))
            yield raw.strip() + "\n" if separator == " " else raw

    csv.field_size_limit(_HEAD_BYTES)
    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    filled = (fields for fields in reader if any(map(str.strip, fields)))
    for count, fields in enumerate(islice(filled, _HEAD_ROWS)):
        is_prose = separator in ",;" and raw.count(f"{separator} ") >= len(fields) - 1 > 0
        yield Row(reader.line_num, stop, [cell.strip() for cell in fields], is_prose)
        cells_seen += len(fields)
        if count > 10 and (cells_seen > _HEAD_CELLS or stop > _HEAD_BYTES // 16):
            return


def _usual_length(rows: list[Row]) -> int:
    lengths = Counter(len(row.cells) for row in rows)
    return max(lengths, key=lambda length: (lengths[length], length), default=0)


def _fit(rows: list[Row], separator: str) -> tuple[bool, bool, bool, int]:
    """Tell whether a separator splits the rows at all, whether it suits the header too, and how
    evenly.
    """
    length = _usual_length(rows[1:] or rows)
    even = [row for row in rows if len(row.cells) == length]
    has_numbers = any(NUMBER.fullmatch(cell) for row in even[-5:] for cell in row.cells)
    is_headed = any(not any(map(NUMBER.fullmatch, row.cells)) for row in even[:1])
    if separator == " ":  # Spaces also occur in text, and pad other separators.
        padded = any(cell.endswith((",", ";")) for row in even for cell in row.cells)
        is_table = has_numbers and len(rows[0].cells) >= max(length - 1, 2) and not padded
        return length > 1 and is_table, False, False, 0
    splits = length > 1 and (len(even) > 1 or len(rows) < 3)
    if splits and separator != "," and len(rows[0].cells) == 1 and not has_numbers:
        splits = separator == "\t"  # One column of text, in which this character is common
    splits = splits or len(rows[0].cells) > 1 if rows else False
    return splits, length > 1 and is_headed, length > 1 and has_numbers, len(even) * (length > 1)


def _is_title(row: Row, below: list[Row]) -> bool:
    """A line is passed over only for a clear reason; else a wrong length is reported later."""
    length = _usual_length(below)
    if not below or NUMBER.fullmatch(row.cells[0]):
        return False
    is_comment = row.cells[0].startswith("#")
    if length == 1:
        return is_comment and row.cells[0].startswith(("# ", "##"))
    if row.filled == 1 and (len(row.cells) == 1 or _usual_width(below) > 1):
        return True
    if is_comment and len(row.cells) != length:
        return True
    header = next((other for other in below if other.filled >= length - 1 > 0), below[0])
    is_all_text = not any(NUMBER.fullmatch(cell) or cell == "NA" for cell in header.cells)
    fits = row.filled == len(row.cells) == length
    if row.is_prose and not any(other.is_prose for other in below[-5:]):
        return is_all_text and (not fits or any(" " in cell for cell in row.cells))
    is_comment = is_comment and (not fits or row.cells[0].startswith("##"))  # Else as in #id,a,b
    has_numbers = any(NUMBER.fullmatch(cell) for other in below[1:] for cell in other.cells)
    return is_all_text and has_numbers and (is_comment or row.filled < _usual_width(below) - 1)


def _usual_width(rows: list[Row]) -> int:
    return Counter(row.filled for row in rows).most_common(1)[0][0]


def _has_header(source: Source, first: Row) -> bool:
    if source.header is not None:
        return source.header
    if not all(NUMBER.fullmatch(cell) or cell == "NA" for cell in first.cells[: first.filled]):
        return True
    if any(re.search(r"[.,]\d{3}", cell) for cell in first.cells):
        return False
    raise InputError(
        f"{source.path}, line {first.line}: found numbers where the header should be; "
        "set header: true if they are the names, or header: false if they are values"
    )


def _names(source: Source, header: Row, body: list[Row]) -> list[str]:
    names = header.cells
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise InputError(
                f"{source.path}, line {header.line}: {count} columns are called {quoted(name)}; "
                "rename all but one, or set header: false if this line holds values"
            )
    # R's write.table gives its row names, which are all different, no heading.
    is_shifted = all(len(row.cells) == len(names) + 1 for row in body[:-1] or body)
    is_filled = any(row.filled > len(names) for row in body)
    if is_shifted and is_filled and len(names) > 1 and len({r.cells[0] for r in body}) == len(body):
        return ["", *names]
    return names

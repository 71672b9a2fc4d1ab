"""A small table of text with a row for each id, such as a sheet of clinical data.

`table` tells a header from data by the numbers below it, and here there may be none. But the ids
are known, so the separator is the one that yields them, and the header is above the first of them.
"""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tilewise.io.convert import as_text
from tilewise.io.files import blaming, decode, open_bytes
from tilewise.io.header import Row, is_id_heading
from tilewise.runtime.errors import InputError, quoted, some

_SEPARATORS = "\t;,| "  # In order of preference
_MAX_BYTES = 50_000_000


@dataclass(frozen=True)
class Records:
    names: list[str]
    rows: dict[str, list[str]]  # By id, each with a cell for each name
    id_column: int
    header_line: int


def read_records(path: Path, ids: Sequence[str]) -> Records:
    """Ids match exactly. They are in the first column, or else in one that is headed as ids."""
    known = set(ids)
    rows = _split(path, _read_text(path), known)
    matched = [row for row in rows if not known.isdisjoint(row.cells)]
    if not matched:
        raise _no_match(path, rows, ids)
    column = _id_column(matched, known)
    matched = [row for row in matched if known.intersection(row.cells[column : column + 1])]
    length = Counter(len(row.cells) for row in matched).most_common(1)[0][0]
    header = _header(path, rows[: rows.index(matched[0])], matched)
    names = header.cells
    if len(names) == length - 1 and any(row.filled == length for row in matched):
        names = ["", *names]  # R's write.table gives the ids no heading.
    if column and not is_id_heading("".join(names[column : column + 1])):
        raise _no_match(path, rows, ids)  # Ages, say, can match ids that are numbers.

    records: dict[str, Row] = {}
    for row in rows[rows.index(header) + 1 :]:
        name = "".join(row.cells[column : column + 1])
        if not name or (row.is_comment and name not in known):
            continue
        if row.filled > len(names):
            raise InputError(
                f"{path}, line {row.line}: {row.filled} fields, but the header on line "
                f"{header.line} has {len(names)}; put quotes around text that holds the separator"
            )
        if (first := records.setdefault(name, row)) is not row:
            raise InputError(
                f"{path}, lines {first.line} and {row.line}: the id {quoted(name)} is repeated; "
                "keep one row for each sample"
            )
    cells = {name: (row.cells + [""] * len(names))[: len(names)] for name, row in records.items()}
    return Records(names, cells, column, header.line)


def _no_match(path: Path, rows: list[Row], ids: Sequence[str]) -> InputError:
    found = some([quoted(row.cells[0]) for row in rows[1:] or rows], limit=3)
    folded = {name.casefold() for name in ids}
    by_case = any(row.cells[0].casefold() in folded for row in rows)
    remedy = "give the ids the matrix's letter case" if by_case else "put the matrix's ids there"
    return InputError(
        f"{path}: its first column ({found or 'empty'}) names none of the samples "
        f"({some([quoted(name) for name in ids], limit=3)}); {remedy}"
    )


def _read_text(path: Path) -> str:
    try:
        with as_text(path, None) as text, open_bytes(text) as file:
            raw = file.read(_MAX_BYTES + 1)
    except InputError as error:  # `sheet` is the matrix's setting.
        fault, is_about_sheets, _ = str(error).partition("; set sheet")
        if is_about_sheets:
            raise InputError(f"{fault}; save the annotations in a file of their own") from None
        raise
    if len(raw) > _MAX_BYTES:
        raise InputError(f"{path}: over {_MAX_BYTES // 10**6} MB; keep only the columns you need")
    return decode(raw.removeprefix(b"\xef\xbb\xbf"))


def _split(path: Path, text: str, known: set[str]) -> list[Row]:
    def fit(rows: list[Row]) -> tuple[int, int]:
        matched = [row for row in rows if not known.isdisjoint(row.cells)]
        return sum(len(row.cells) > 1 for row in matched), len(matched)

    csv.field_size_limit(_MAX_BYTES)
    present = [separator for separator in _SEPARATORS if separator in text] or [","]
    with blaming(path):
        separator, rows = max(((s, _rows(text, s)) for s in present), key=lambda t: fit(t[1]))
    if not fit(rows)[1]:  # For the message
        return _rows(text, max(present, key=lambda s: (s != " ", text.count(s))))
    for row in rows:
        # A quote that is never closed takes in the rows below it.
        lines = [line for cell in row.cells for line in cell.split("\n")[1:] if separator in line]
        if any(line.split(separator)[0].strip('"') in known for line in lines):
            raise InputError(f"{path}, line {row.line}: a quote is not closed; close or remove it")
    return rows


def _rows(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)
    lines, rows, line = io.StringIO(text, None).readlines(), [], 1
    for fields in reader:
        cells = [cell.strip() for cell in fields]
        if any(cells):
            is_prose = separator == " " or lines[line - 1].count(f"{separator} ") >= len(cells) - 1
            rows.append(Row(line, 0, cells, is_prose))
        line = reader.line_num + 1
    return rows


def _id_column(matched: list[Row], known: set[str]) -> int:
    return min(i for row in matched for i, cell in enumerate(row.cells) if cell in known)


def _header(path: Path, above: list[Row], matched: list[Row]) -> Row:
    """Find the header above the first known id, where there may also be titles and rows of other
    ids.
    """
    width = Counter(row.filled for row in matched).most_common(1)[0][0]
    spanning = [row for row in above if row.filled >= max(width - 1, min(width, 2))]
    spanning = spanning or [row for row in above if row.filled > 1 or len(above) == 1]
    if not spanning:
        raise InputError(
            f"{path}, line {matched[0].line}: found a sample where the header should be; "
            "put a row of column names above it"
        )
    # A title can split into fields too, but seldom into as many as a row has.
    length = len(matched[0].cells)

    def likeness(row: Row) -> tuple[bool, ...]:
        is_headed = not row.cells[0] or is_id_heading(row.cells[0].lstrip("# "))
        is_title = row.is_prose and not matched[0].is_prose
        fits = len(row.cells) in (length, length - 1)
        return is_headed and not is_title, fits, not row.is_comment, not is_title

    return max(spanning, key=likeness)

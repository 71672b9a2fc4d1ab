"""How far a workbook's cells reach, which is told before its sheets are loaded.

A sheet is loaded as a full grid, so one stray cell far from the table would cost gigabytes. The
size that a sheet states for itself is no guide: it counts cells that are only formatted, and may be
absent.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from tilewise.runtime.errors import InputError, quoted

_ALWAYS_LOADED, _MOST_PER_FILLED = 15_000_000, 50  # Cells of the grid
_PREFIX = re.compile(rb"<(\w+:|)worksheet\b")
_REFERENCE = re.compile(rb"""[^>]*?\br=["']([A-Z]+)(\d+)""")


def check_extents(path: Path, sheets: list[str]) -> None:
    """Refuse an xlsx file in which one of these sheets is very large and nearly empty."""
    if not is_zipfile(path):
        return
    with ZipFile(path) as book:
        for name, part in _parts(book).items():
            if name in sheets:
                with book.open(part) as xml:
                    _check_sheet(xml, f"{path}, sheet {quoted(name)}")


def _parts(book: ZipFile) -> dict[str, str]:
    """Return each sheet's file in the archive. Other kinds of workbook have none."""
    lists = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
    if not (files := set(book.namelist())).issuperset(lists):
        return {}
    workbook, links = (ElementTree.fromstring(book.read(name)) for name in lists)
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    parts = {
        sheet.get("name", ""): "xl/" + targets.get(value, "").removeprefix("/").removeprefix("xl/")
        for sheet in workbook.iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }
    return {name: part for name, part in parts.items() if part in files}


def _check_sheet(xml: IO[bytes], place: str) -> None:
    filled, width, height = 0, 1, 1
    stray = 0.0, ""  # The cell that has grown the grid by the largest factor, after the first row
    for count, letters, row in _rows(xml):
        column = sum((ord(letter) - 64) * 26**i for i, letter in enumerate(reversed(letters)))
        before, width, height = width * height, max(width, column), max(height, row)
        stray = max(stray, (width * height / before if filled else 0, f"{letters}{row}"))
        filled += count
    if width * height > max(_ALWAYS_LOADED, _MOST_PER_FILLED * filled):
        raise InputError(
            f"{place}: it spans {height:,} rows and {width:,} columns, but only {filled:,} cells "
            f"are filled; delete the stray ones, such as {stray[1]}"
        )


def _rows(xml: IO[bytes]) -> Iterator[tuple[int, str, int]]:
    """Yield each row's number of filled cells, and the column and row of the last. An empty cell
    has no closing tag."""
    held = xml.read(1 << 12)
    prefix = match[1] if (match := _PREFIX.search(held)) else b""
    start, end, row_end = b"<%bc " % prefix, b"</%bc>" % prefix, b"</%brow>" % prefix
    more = held
    while more:
        more = xml.read(1 << 22)
        *rows, rest = (held + more).split(row_end)
        held = rest[-(1 << 24) :]
        for row in rows:
            last = row.rfind(start, 0, max(row.rfind(end), 0))
            if last >= 0 and (cell := _REFERENCE.match(row, last)):
                yield row.count(end), cell[1].decode(), int(cell[2])

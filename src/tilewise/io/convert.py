"""Workbooks and UTF-16 become delimited UTF-8 text, so that one reader serves them all.

A row keeps its number, so a message about line 7 means row 7 of the sheet.
"""

import codecs
import csv
import io
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from tilewise.io.extents import check_extents
from tilewise.io.files import blaming, open_bytes
from tilewise.io.lines import copy_text
from tilewise.runtime.errors import InputError, quoted, some

_WORKBOOKS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class SheetError(InputError):
    """It is not plain which of a workbook's sheets to read."""

    def __init__(self, fault: str, sheets: list[str]) -> None:
        super().__init__(f"{fault}; set sheet to one of {some([*map(quoted, sheets)])}")
        self.fault = fault


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in _WORKBOOKS


@contextmanager
def as_text(path: Path, sheet: str | None, scratch: Path | None = None) -> Iterator[Path]:
    """Give the file itself if the scanner can read it, or else a temporary copy under `scratch`."""
    with open_bytes(path) as file:
        start = file.read(1 << 12)
    convert: Callable[[Path, Path], None]
    if start.startswith(_WORKBOOKS):
        convert = partial(_from_workbook, sheet=sheet)
    elif start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        convert = _from_utf16
    elif b"\0" in start:
        raise InputError(f"{path}: not a table in a known format; give CSV, TSV, xlsx or parquet")
    else:
        yield path
        return
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        with blaming(path):
            convert(path, copy := Path(folder, "table.txt"))
        yield copy


def _from_utf16(path: Path, copy: Path) -> None:
    with open_bytes(path) as file:
        chunks = iter(partial(io.TextIOWrapper(file, "utf-16").read, 1 << 20), "")
        copy_text(map(str.encode, chunks), path, copy)


def _from_workbook(path: Path, copy: Path, sheet: str | None) -> None:
    from python_calamine import CalamineWorkbook

    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    names = book.sheet_names
    wanted = [name for name in names if sheet in (None, name)]
    check_extents(path, wanted)
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted)
    chosen = [cells for cells in sheets if sheet or cells.height]
    if len(chosen) != 1:
        fault = (
            f"it has no sheet {quoted(sheet)}"
            if sheet
            else f"{len(chosen)} of its sheets hold data"
        )
        raise SheetError(f"{path}: {fault}", names)
    (cells,) = chosen
    top, _ = cells.start or (0, 0)
    with copy.open("w", encoding="utf-8", newline="") as out:
        out.write("\n" * top)
        writer = csv.writer(out, delimiter="\t", lineterminator="\n")
        writer.writerows(map(_cell_text, row) for row in cells.to_python())


def _cell_text(cell: object) -> str:
    """A sample called 101 is stored as 101.0."""
    return (
        repr(cell).removesuffix(".0")
        if isinstance(cell, float)
        else " ".join(str(cell).splitlines())
    )

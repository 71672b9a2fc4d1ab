"""Workbooks, parquet and UTF-16 become delimited UTF-8 text, so that one reader serves them all.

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

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from tilewise.io.extents import check_extents
from tilewise.io.files import blaming, open_bytes
from tilewise.io.lines import copy_text
from tilewise.runtime.errors import InputError, quoted, some

_BATCH_VALUES = 1 << 22


@contextmanager
def as_text(path: Path, sheet: str | None, scratch: Path | None = None) -> Iterator[Path]:
    """Give the file itself if the scanner can read it, or else a temporary copy under `scratch`."""
    with open_bytes(path) as file:
        start = file.read(1 << 12)
    convert: Callable[[Path, Path], None]
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        convert = partial(_from_workbook, sheet=sheet)
    elif start.startswith(b"PAR1\x15"):
        convert = _from_parquet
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
        raise InputError(f"{path}: {fault}; set sheet to one of {some([quoted(n) for n in names])}")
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


def _from_parquet(path: Path, copy: Path) -> None:
    file = pq.ParquetFile(path)
    schema = file.schema_arrow
    # pandas stores its index, which holds the ids, after the other columns.
    index = [
        name
        for name in (schema.pandas_metadata or {}).get("index_columns", [])
        if isinstance(name, str)
    ]
    order = sorted(range(len(schema)), key=lambda i: schema.names[i] not in index)
    fields = [schema.field(i) for i in order]
    if pa.types.is_floating(fields[0].type):
        raise InputError(
            f"{path}: its first column, {quoted(fields[0].name)}, holds values; put the ids first"
        )
    # Narrow floats are widened, or their shortest digits would read back as other numbers.
    wide = pa.schema(
        (
            f.name.replace("__index_level_0__", "id"),
            pa.float64() if pa.types.is_floating(f.type) else f.type,
        )
        for f in fields
    )
    with pyarrow.csv.CSVWriter(
        copy, wide, write_options=pyarrow.csv.WriteOptions(delimiter="\t")
    ) as writer:
        for batch in file.iter_batches(max(_BATCH_VALUES // len(schema), 1)):
            writer.write(batch.select(order).rename_columns(wide.names).cast(wide))

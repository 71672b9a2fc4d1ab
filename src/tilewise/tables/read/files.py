"""Opening a table of any form."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from tilewise.io.convert import as_text
from tilewise.io.files import blaming, open_bytes
from tilewise.io.lines import copy_text, size_in_advance
from tilewise.io.outline import Options, read_outline
from tilewise.runtime.errors import InputError, quoted
from tilewise.tables.columns import tidied
from tilewise.tables.plan import Source
from tilewise.tables.table import BLOCK_CELLS, Table, write_block

if TYPE_CHECKING:
    from tilewise.tables.read.text import Reader

MAX_COLUMNS = 20_000


def open_reader(source: Source, text: Path, folder: Path) -> "Reader":
    """`text` is the file, or its plain copy."""
    from tilewise.tables.read.text import Reader  # Only text waits for numba.

    options = Options(source.sheet, source.separator, source.decimal, source.header, False)
    outline = read_outline(Path(source.path), text, options)
    if len(outline.names) > MAX_COLUMNS:
        raise InputError(f"{source.path}: over {MAX_COLUMNS:,} columns; save the table transposed")
    _check_names(outline.names, outline.place)
    return Reader(source, outline, folder)


def _check_names(names: list[str], place: str) -> None:
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise InputError(
                f"{place}: {count} columns are called {quoted(name)}; rename all but one"
            )


def plain_text(source: Source, scratch: Path, limit: int | None = None) -> Path:
    """Return a file that can be entered anywhere: the user's own, or a copy in `scratch`."""
    path, copy = Path(source.path), scratch / "table.txt"
    with as_text(path, source.sheet, scratch) as text:
        if size_in_advance(text) is not None:
            return path if text == path else text.rename(copy)
        with open_bytes(text) as packed:
            chunks = [packed.read(limit)] if limit else iter(partial(packed.read, 1 << 20), b"")
            copy_text(chunks, path, copy)
    return copy


def parquet_schema(source: Source) -> pa.Schema:
    with blaming(Path(source.path)):
        schema = tidied(pa.Table.from_batches([], pq.read_schema(source.path))).schema
    _check_names(schema.names, source.path)
    return schema


def from_parquet(source: Source, folder: Path) -> Table:
    """Copy it into blocks, since its row groups may be of any size, and it may mark missing values
    by NaN.
    """
    schema = parquet_schema(source)

    def batches() -> Iterator[pa.Table]:
        with blaming(Path(source.path)):
            file = pq.ParquetFile(source.path, pre_buffer=False, buffer_size=1 << 16)
            rows, count = file.metadata.num_rows, 1 if source.blocks == "auto" else source.blocks
            first = next(file.iter_batches(1024), None)
            cells = max(first.nbytes / len(first) / 8 if first else 0, len(schema))
            size = max(min(int(BLOCK_CELLS / cells), ceil(rows / int(count))), 1)
            for batch in file.iter_batches(size, use_threads=False):
                yield tidied(pa.Table.from_batches([batch]))

    blocks = [
        write_block(folder / f"{i}.parquet", rows.columns) for i, rows in enumerate(batches())
    ]
    return Table.of_blocks(schema, blocks)

"""The jobs that turn a file of any form into blocks."""

import json
import logging
import pickle
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from tilewise.errors import InputError, quoted
from tilewise.tables.columns import tidied
from tilewise.tables.plan import Plan, Source
from tilewise.tables.table import BLOCK_CELLS, Table, write_block
from tilewise.text.chunks import size_in_advance
from tilewise.text.convert import as_text
from tilewise.text.files import blaming, open_bytes

if TYPE_CHECKING:
    from tilewise.tables.read.text import Reader

log = logging.getLogger("tilewise")

_HEAD_BYTES = 1 << 20


def read_part(
    source: Source, plans: list[str], part: int, parts: int, folder: Path, threads: int
) -> None:
    _check(plans, warn=part == 0)
    folder.mkdir(parents=True, exist_ok=True)
    pieces = _reader(source, Path(source.path), folder).pieces(threads, part, parts)
    (folder / "pieces.pickle").write_bytes(pickle.dumps([*pieces]))


def read_table(
    source: Source, plans: list[str], parts: list[Path], folder: Path, threads: int
) -> None:
    """Settle the parts or, without any, read the whole file."""
    _check([] if parts else plans)
    folder.mkdir(parents=True, exist_ok=True)
    notes: list[str] = []
    if _is_parquet(source):
        table = _from_parquet(source, folder)
    else:
        from tilewise.tables.read.text import settle

        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            reader = _reader(source, _plain_text(source, Path(scratch)), folder)
            done = (pickle.loads((part / "pieces.pickle").read_bytes()) for part in parts)
            pieces = chain.from_iterable(done) if parts else reader.pieces(threads)
            table, notes = settle(reader, pieces, threads)
    for note in notes:
        log.info(f"{source.path}: {note}")
    table.save(folder / "table.pickle")
    (folder / "notes.txt").write_text("".join(f"{note}\n" for note in notes), "utf-8")


def _check(plans: list[str], warn: bool = True) -> None:
    """Before a large file is read, try the plans, given as JSON, on the columns of its head.

    The file is still read if any of them is sound. The others then fail in jobs of their own.
    """
    if not plans:
        return
    from tilewise.tables.pipeline import check_steps

    faults = []
    with tempfile.TemporaryDirectory() as folder:
        guessed: dict[str, Table] = {}
        for plan in (Plan(**json.loads(text)) for text in plans):
            try:
                for key, source in plan.sources().items():
                    if key not in guessed:
                        guessed[key] = _guess_table(source, Path(tempfile.mkdtemp(dir=folder)))
                check_steps(plan, guessed, Path(tempfile.mkdtemp(dir=folder)))
            except InputError as error:
                faults.append(error)
    if len(faults) == len(plans):
        raise faults[0]
    for fault in faults if warn else []:
        log.warning(f"{fault} (the file is still read for the other jobs)")


def _guess_table(source: Source, scratch: Path) -> Table:
    """A table without rows, whose types are those of the file's first rows."""
    if _is_parquet(source):
        return Table.of_blocks(_parquet_schema(source), [])
    from tilewise.tables.read.text import settle

    reader = _reader(source, _plain_text(source, scratch, _HEAD_BYTES << 3), scratch)
    start, size = reader.dialect.start, reader.text.stat().st_size
    pieces = []
    if start < size:
        piece = reader.read(start, reader.line_from(min(start + _HEAD_BYTES, size)))
        pieces.append(replace(piece, stop=start + piece.scan.consumed))
    table, _ = settle(reader, pieces, 1)
    kinds = {field.name: field.type for field in table.schema}
    return Table.of_blocks(pa.schema((n, kinds.get(n, pa.float64())) for n in reader.names()), [])


def _reader(source: Source, text: Path, folder: Path) -> "Reader":
    from tilewise.tables.read.dialect import find_dialect
    from tilewise.tables.read.text import Reader  # Only text waits for numba.

    return Reader(source, text, find_dialect(source, text), folder)


def _plain_text(source: Source, scratch: Path, limit: int | None = None) -> Path:
    """A file that can be entered anywhere: the user's own, or a copy."""
    text = as_text(Path(source.path), source.sheet, scratch)
    if size_in_advance(text) is not None:
        return text
    with open_bytes(text) as packed, (scratch / "unpacked.txt").open("wb") as copy:
        if limit:
            copy.write(packed.read(limit))
        else:
            shutil.copyfileobj(packed, copy, 1 << 20)
    return scratch / "unpacked.txt"


def _is_parquet(source: Source) -> bool:
    with open(source.path, "rb") as file:
        return file.read(5) == b"PAR1\x15"


def _parquet_schema(source: Source) -> pa.Schema:
    with blaming(Path(source.path)):
        schema = tidied(pa.Table.from_batches([], pq.read_schema(source.path))).schema
    if repeated := [name for name, count in Counter(schema.names).items() if count > 1]:
        raise InputError(f"{source.path}: two columns are called {quoted(repeated[0])}; rename one")
    return schema


def _from_parquet(source: Source, folder: Path) -> Table:
    """Copied, since its row groups may be of any size, and it may mark missing values by NaN."""
    schema = _parquet_schema(source)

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

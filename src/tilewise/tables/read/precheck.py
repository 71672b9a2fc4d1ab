"""Finding a fault in a job's steps before its large input is read."""

import json
import logging
import tempfile
from pathlib import Path

import pyarrow as pa

from tilewise.io.outline import is_parquet
from tilewise.runtime.errors import InputError
from tilewise.tables.plan import Source, TableJob
from tilewise.tables.read.files import open_reader, parquet_schema, plain_text
from tilewise.tables.table import Table

log = logging.getLogger("tilewise")

_HEAD_BYTES = 1 << 20


def check_plans(plans: list[str], warn: bool = True) -> None:
    """Before a large file is read, try the plans, given as JSON, on the columns of its head.

    The file is still read if any of them is sound. The others then fail in jobs of their own.
    """
    if not plans:
        return
    from tilewise.tables.pipeline import check_steps

    faults = []
    with tempfile.TemporaryDirectory() as folder:
        guessed: dict[str, Table] = {}
        for plan in (TableJob(**json.loads(text)) for text in plans):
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
    """Return a table without rows, whose types are those of the file's first rows."""
    if is_parquet(Path(source.path)):
        return Table.of_blocks(parquet_schema(source), [])
    from tilewise.tables.read.settle import settle

    reader = open_reader(source, plain_text(source, scratch, _HEAD_BYTES << 3), scratch)
    start = reader.outline.start
    stop = reader.line_from(min(start + _HEAD_BYTES, reader.stop))
    table, _ = settle(reader, [reader.read(start, stop)] if start < stop else [], 1)
    kinds = {field.name: field.type for field in table.schema}
    names = reader.outline.filled_names
    return Table.of_blocks(pa.schema((name, kinds.get(name, pa.float64())) for name in names), [])

"""The result's files."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tilewise.io.tsv import escape_formula
from tilewise.tables.plan import SMALL_CELLS, gets_text
from tilewise.tables.table import BLOCK_BYTES, BLOCK_CELLS, in_batches

_HARMLESS = re.compile(r".|[+-]?[\d.,eE+-]+")


def write_result(batches: Iterable[pa.Table], schema: pa.Schema, path: Path) -> int:
    """Write the result, with a TSV beside it if it is small, and return the number of rows."""
    rows, schema = 0, pa.schema((field.name, field.type) for field in schema)
    texts = [field.name for field in schema if field.type == pa.string()]
    with pq.ParquetWriter(path, schema, use_dictionary=texts) as writer:
        for batch in in_batches(batches, max(BLOCK_CELLS // max(len(schema), 4), 1), BLOCK_BYTES):
            writer.write_table(pa.Table.from_arrays(batch.combine_chunks().columns, schema=schema))
            rows += len(batch)
    if gets_text(rows, len(schema)):
        write_as_tsv(path, path.with_suffix(".tsv"))
    return rows


def write_as_tsv(result: Path, text: Path) -> None:
    """Missing values are NA, and floats have the digits to read back the same."""
    file, unfinished = pq.ParquetFile(result), text.with_suffix(".unfinished")
    with unfinished.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out, delimiter="\t", lineterminator="\n")
        writer.writerow(map(_as_text, file.schema_arrow.names))
        for batch in file.iter_batches(max(SMALL_CELLS // len(file.schema_arrow), 1)):
            writer.writerows(zip(*map(_cells, batch.columns), strict=True))
    unfinished.replace(text)


def texts(column: pa.Array) -> list[str | None]:
    try:
        return column.cast(pa.string()).to_pylist()
    except pa.ArrowException:  # Lists and the like
        return [None if value is None else str(value) for value in column.to_pylist()]


def _cells(column: pa.Array) -> list[str]:
    shown = {pa.string(): _as_text, pa.bool_(): str.upper}.get(column.type, str)
    return ["NA" if text is None else shown(text) for text in texts(column)]


def _as_text(text: str) -> str:
    return text if _HARMLESS.fullmatch(text) else escape_formula(text)

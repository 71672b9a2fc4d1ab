"""Parquet as a user's table. Its names and types are given, so nothing about them is guessed."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tilewise.io.files import blaming
from tilewise.io.head import Row

_BATCH_VALUES, _HEAD_VALUES, _FEWEST_ROWS, _MOST_ROWS = 1 << 22, 1 << 16, 6, 200
_UNNAMED_INDEX = "__index_level_0__"


def read_first_rows(path: Path, everything: bool) -> tuple[list[str], list[Row], list[bool]]:
    """Return the names, the first rows as text, and whether each column holds numbers."""
    with blaming(path), pq.ParquetFile(path) as file:
        schema = file.schema_arrow
        names, order = schema.names, _order(schema)
        count = min(max(_HEAD_VALUES // len(order), _FEWEST_ROWS), _MOST_ROWS)
        first = file.read() if everything else next(file.iter_batches(count), None)
        columns = [to_texts(first.column(i)) for i in order] if first else []
    rows = [Row(i + 1, i, i + 1, [*cells]) for i, cells in enumerate(zip(*columns, strict=True))]
    kinds, names = schema.types, ["" if name == _UNNAMED_INDEX else name for name in names]
    return [names[i] for i in order], rows, [is_number(kinds[i]) for i in order]


def read_batches(path: Path) -> Iterator[pa.RecordBatch]:
    with blaming(path), pq.ParquetFile(path, pre_buffer=False) as file:
        order = _order(file.schema_arrow)
        for batch in file.iter_batches(max(_BATCH_VALUES // len(order), 1)):
            yield batch.select(order)


def is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def to_texts(column: pa.Array | pa.ChunkedArray) -> list[str]:
    """Spell each value. An id such as 101 may be stored as 101.0."""
    ending = ".0" if pa.types.is_floating(column.type) else ""
    return ["" if v is None else str(v).removesuffix(ending) for v in column.to_pylist()]


def to_matrix(batch: pa.RecordBatch, fields: Sequence[int]) -> np.ndarray:
    """Return these columns side by side, with NaN for a missing value."""
    chosen = batch.select(fields)
    if set(chosen.schema.types) != {pa.float64()}:
        wide = pa.schema((name, pa.float64()) for name in chosen.schema.names)
        chosen = chosen.cast(wide, safe=False)
    return np.array(chosen.to_tensor(null_to_nan=True, row_major=True), copy=None)


def _order(schema: pa.Schema) -> list[int]:
    """pandas stores its index, which holds the ids, after the other columns."""
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    names = schema.names
    return sorted(range(len(names)), key=lambda i: names[i] not in index)


def count_rows(path: Path) -> int:
    return int(pq.read_metadata(path).num_rows)

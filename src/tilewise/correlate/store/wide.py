"""A matrix as users get it: parquet with `id` and then a column for each name."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tilewise.correlate.prepare.names import ID_COLUMN
from tilewise.io.blocks import PLAIN


def write_wide(
    path: Path, ids: Sequence[str], names: Sequence[str], row_groups: Iterable[np.ndarray]
) -> None:
    """Each row group is given transposed, with a row for each name. NaN becomes null."""
    schema = pa.schema([(ID_COLUMN, pa.string()), *((name, pa.float64()) for name in names)])
    with pq.ParquetWriter(path, schema, store_schema=False, **PLAIN) as writer:
        done = 0
        for columns in row_groups:
            flat, height = pa.array(columns.ravel(), from_pandas=True), columns.shape[1]
            arrays = [flat.slice(start, height) for start in range(0, len(flat), height)]
            own = pa.array(ids[done : (done := done + height)])
            writer.write_batch(pa.record_batch([own, *arrays], schema=schema))


def read_wide(path: Path) -> np.ndarray:
    """Read the values of a small one that has no nulls."""
    with pq.ParquetFile(path) as file:
        _, *columns = file.read(use_threads=False).columns
    return np.array([np.from_dlpack(column.combine_chunks()) for column in columns]).T

"""A network tile's candidates in the cache."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tilewise.correlate.network.edges import Candidates, Edges
from tilewise.io.blocks import PLAIN, Block, write_block


def write_candidates(edges: Path, histogram: Path, candidates: Candidates) -> None:
    columns = vars(candidates.edges)
    schema = pa.schema(pa.field(n, pa.from_numpy_dtype(c.dtype), False) for n, c in columns.items())
    pq.write_table(pa.table(columns, schema), edges, **PLAIN)
    write_block(histogram, candidates.histogram, np.int64)


def read_candidates(edges: Path, histogram: Path) -> Candidates:
    with pq.ParquetFile(edges) as file:
        batches = file.iter_batches(1 << 20, use_threads=False)
        found = Edges.join([Edges(*map(np.from_dlpack, batch.columns)) for batch in batches])
    return Candidates(found, Block.open(histogram).read())

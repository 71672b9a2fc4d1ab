"""Step 3: the tiles become `matrix.parquet`, which later steps read back by columns."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tilewise import arrow
from tilewise.blocks import PLAIN, Block
from tilewise.correlate.cohort import Cohort
from tilewise.correlate.ids import ID_COLUMN
from tilewise.parallel import cut
from tilewise.progress import Progress

_READ_VALUES = 1 << 21


def merge_tiles(blocks: Path, tiles: Path, matrix: Path) -> None:
    """Write the matrix, a block's rows at a time. Both halves come from the same tiles."""
    cohort = Cohort(blocks)
    layout, ids = cohort.layout, cohort.ids
    schema = pa.schema([(ID_COLUMN, pa.string()), *((name, pa.float64()) for name in ids)])
    progress = Progress("merging", layout.blocks)
    with pq.ParquetWriter(matrix, schema, store_schema=False, **PLAIN) as writer:
        for i, rows in enumerate(layout.spans):
            columns = [arrow.from_texts(ids[rows])]
            for j in range(layout.blocks):
                tile = Block.open(tiles / f"{layout.tile_name(*sorted([i, j]))}.parquet").read()
                tile = tile if j <= i else tile.T
                flat, height = arrow.from_numbers(tile, nan_as_null=True), tile.shape[1]
                columns += [flat.slice(start, height) for start in range(0, len(flat), height)]
            writer.write_batch(pa.RecordBatch.from_arrays(columns, schema=schema))
            progress.advance(1)


class Matrix:
    """A finished matrix on disk."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = pq.ParquetFile(path, pre_buffer=False)
        self.ids: list[str] = self._file.schema.names[1:]

    def bands(self) -> Iterator[tuple[slice, np.ndarray]]:
        """The rows, a few at a time, with NaN for NA. By symmetry they are read as columns."""
        for rows in cut(len(self.ids), _READ_VALUES // len(self.ids)):
            band = np.empty((rows.stop - rows.start, len(self.ids)))
            start = 0
            for batch in self._file.read(self.ids[rows], use_threads=False).to_batches():
                part = np.asarray(batch.to_tensor(null_to_nan=True, row_major=False)).T
                band[:, start : start + len(batch)] = part
                start += len(batch)
            yield rows, band

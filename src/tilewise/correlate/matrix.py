"""Step 3: the tiles become `matrix.parquet`, which later steps read back by columns."""

from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate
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

_READ_VALUES = 1 << 20


def merge_tiles(blocks: Path, tiles: Path, matrix: Path) -> None:
    """Write the matrix, a block's rows at a time. Both halves come from the same tiles."""
    cohort = Cohort(blocks)
    layout, ids = cohort.layout, cohort.ids
    schema = pa.schema([(ID_COLUMN, pa.string()), *((name, pa.float64()) for name in ids)])
    progress = Progress("merging", layout.blocks)
    room = np.empty(layout.vectors * layout.width)  # Used again, as fresh memory is slow
    with pq.ParquetWriter(matrix, schema, store_schema=False, **PLAIN) as writer:
        for i, rows in enumerate(layout.spans):
            height = layout.widths[i]
            band = room[: len(ids) * height].reshape(len(ids), height)  # A column in each row
            for j, span in enumerate(layout.spans):
                tile = Block.open(tiles / f"{layout.tile_name(*sorted([i, j]))}.parquet")
                tile.copy_to(band[span] if j <= i else band[span].T)
            flat = arrow.from_numbers(band, nan_as_null=True)
            columns = [flat.slice(start, height) for start in range(0, len(flat), height)]
            batch = pa.RecordBatch.from_arrays(
                [arrow.from_texts(ids[rows]), *columns], schema=schema
            )
            writer.write_batch(batch)
            progress.advance(1)


class Matrix:
    """A finished matrix on disk."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = pq.ParquetFile(path, pre_buffer=False)
        self.ids: list[str] = self._file.schema.names[1:]

    def bands(self, *, upper: bool = False) -> Iterator[tuple[slice, np.ndarray]]:
        """The rows, a few at a time, with NaN for NA. By symmetry they are read as columns.

        With `upper`, what lies left of a band's first diagonal entry may be left at zero.
        """
        groups = range(self._file.num_row_groups)
        edges = [0, *accumulate(self._file.metadata.row_group(i).num_rows for i in groups)]
        for rows in cut(len(self.ids), _READ_VALUES // len(self.ids)):
            band = np.zeros((rows.stop - rows.start, len(self.ids)))
            first = bisect(edges, rows.start) - 1 if upper else 0
            table = self._file.read_row_groups(groups[first:], self.ids[rows], use_threads=False)
            start = edges[first]
            for batch in table.to_batches():
                part = np.asarray(batch.to_tensor(null_to_nan=True, row_major=False)).T
                band[:, start : start + len(batch)] = part
                start += len(batch)
            yield rows, band

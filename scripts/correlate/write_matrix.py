"""Put the tiles together as `matrix.parquet`, a block's rows at a time."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tilewise.correlate.measures import MEASURES
from tilewise.correlate.measures.tile import as_compared, tile_values
from tilewise.correlate.prepare.names import ID_COLUMN
from tilewise.correlate.store.cohort import Cohort
from tilewise.io.atomic import scratch_folder
from tilewise.io.blocks import PLAIN, Block, write_block
from tilewise.runtime.job import run
from tilewise.runtime.progress import Progress


def write_matrix(
    blocks: Path,
    tiles: list[Path],
    method: str,
    min_overlap: int,
    precision: str,
    matrix: Path,
    threads: int,
) -> None:
    """`tiles` is their folder. Without it they are too light for jobs, and are computed here."""
    cohort = Cohort(blocks)
    if tiles:
        _merge(cohort, tiles[0], matrix)
        return
    measure = MEASURES[method]
    vectors = [as_compared(measure, block, threads) for block in cohort.blocks]
    with scratch_folder(blocks.with_name(f"scratch-{method}")) as scratch:
        for i, j in cohort.layout.tiles:
            values = tile_values(
                measure, vectors[i], vectors[j], min_overlap, threads, precision == "single"
            )
            write_block(scratch / f"{cohort.layout.tile_name(i, j)}.parquet", values)
        del vectors, values
        _merge(cohort, scratch, matrix)


def _merge(cohort: Cohort, tiles: Path, matrix: Path) -> None:
    """Both halves come from the same tiles, so the matrix is exactly symmetric."""
    layout, ids = cohort.layout, cohort.ids
    schema = pa.schema([(ID_COLUMN, pa.string()), *((name, pa.float64()) for name in ids)])
    progress = Progress("merging", layout.blocks)
    room = np.empty(layout.vectors * layout.width)  # Used again, as fresh memory is slow
    with pq.ParquetWriter(matrix, schema, store_schema=False, **PLAIN) as writer:
        for i, (rows, height) in enumerate(zip(layout.spans, layout.widths, strict=True)):
            columns = room[: len(ids) * height].reshape(len(ids), height)
            for j, span in enumerate(layout.spans):
                tile = Block.open(tiles / f"{layout.tile_name(*sorted([i, j]))}.parquet")
                tile.copy_to(columns[span] if j <= i else columns[span].T)
            flat = pa.array(columns.ravel(), from_pandas=True)  # NaN becomes null.
            arrays = [flat.slice(start, height) for start in range(0, len(flat), height)]
            writer.write_batch(pa.record_batch([pa.array(ids[rows]), *arrays], schema=schema))
            progress.advance(1)


if __name__ == "__main__":
    run(write_matrix)

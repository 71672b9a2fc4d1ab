"""Put the tiles together as `matrix.parquet`, a block's rows at a time."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tilewise.correlate.measures import MEASURES
from tilewise.correlate.measures.tile import as_compared, tile_values
from tilewise.correlate.store.cohort import Cohort
from tilewise.correlate.store.layout import Layout
from tilewise.correlate.store.wide import write_wide
from tilewise.io.blocks import Block, write_block
from tilewise.runtime.atomic import scratch_folder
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
        write_wide(matrix, cohort.ids, cohort.ids, _merged(cohort.layout, tiles[0]))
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
        write_wide(matrix, cohort.ids, cohort.ids, _merged(cohort.layout, scratch))


def _merged(layout: Layout, tiles: Path) -> Iterator[np.ndarray]:
    """Yield each block's rows, transposed. Both halves come from the same tiles, so the matrix is
    exactly symmetric."""
    progress = Progress("merging", layout.blocks)
    room = np.empty(layout.vectors * layout.width)  # Used again, as fresh memory is slow
    for i, height in enumerate(layout.widths):
        columns = room[: layout.vectors * height].reshape(layout.vectors, height)
        for j, span in enumerate(layout.spans):
            tile = Block.open(tiles / f"{layout.tile_name(*sorted([i, j]))}.parquet")
            tile.copy_to(columns[span] if j <= i else columns[span].T)
        yield columns
        progress.advance(1)


if __name__ == "__main__":
    run(write_matrix)

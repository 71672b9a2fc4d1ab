"""A whole matrix in memory, from the same tiles that the jobs compute."""

from math import ceil

import numpy as np

from tilewise.correlate.measures.measure import Measure
from tilewise.correlate.measures.tile import as_compared, tile_values
from tilewise.correlate.measures.tiling import equal_spans
from tilewise.correlate.measures.vectors import InMemory, Vectors
from tilewise.runtime.threads import sharing_cores

_BLOCK_VECTORS = 1024  # A tile of this width, and the sums behind it, stay near the cache.


def pairwise_values(
    measure: Measure, left: InMemory, right: InMemory, min_overlap: int, threads: int
) -> np.ndarray:
    """Return the measure between every vector of `left`, in the rows, and every one of `right`."""
    is_square = left is right
    rows = _blocks(as_compared(measure, left, threads))
    columns = rows if is_square else _blocks(as_compared(measure, right, threads))
    if len(rows) == len(columns) == 1:
        return tile_values(measure, rows[0][1], columns[0][1], min_overlap, threads)

    values = np.empty((left.width, right.width))
    tiles = [(a, b) for i, a in enumerate(rows) for b in columns[i if is_square else 0 :]]
    tiles.sort(key=lambda tile: tile[0] is tile[1])  # Those on the diagonal are half the work.
    side_by_side = threads if len(tiles) > threads else 1

    def fill(tile: tuple[tuple[slice, InMemory], tuple[slice, InMemory]]) -> None:
        (down, x), (across, y) = tile
        found = tile_values(measure, x, y, min_overlap, threads // side_by_side)
        values[down, across] = found
        if is_square and x is not y:
            values[across, down] = found.T

    with sharing_cores(side_by_side) as threaded_map:
        list(threaded_map(fill, tiles))
    return values


def _blocks(vectors: Vectors) -> list[tuple[slice, InMemory]]:
    assert isinstance(vectors, InMemory)
    spans = equal_spans(vectors.width, ceil(vectors.width / _BLOCK_VECTORS))
    return [(span, InMemory(vectors.values[span])) for span in spans]

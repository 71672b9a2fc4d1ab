"""A tile: a measure between every vector of one block and every vector of another."""

import numpy as np

from tilewise.correlate.measures.measure import Measure
from tilewise.correlate.measures.vectors import InMemory, Vectors
from tilewise.runtime.threads import slices


def as_compared(measure: Measure, block: Vectors, threads: int) -> Vectors:
    """Return a block as the measure takes it: as it is, or as its ranks in memory."""
    if not measure.on_ranks:
        return block
    from tilewise.correlate.measures.ranks import rank_vectors  # Loading numba takes 0.2 s.

    return InMemory(rank_vectors(block, threads))


def tile_values(
    measure: Measure,
    left: Vectors,
    right: Vectors,
    min_overlap: int,
    threads: int,
    single: bool = False,
) -> np.ndarray:
    """Return a row for each vector of `left`, with NaN where the measure is undefined.

    The tile of a block with itself is exactly symmetric.
    """
    values, overlaps = measure.compare(left, right, threads, single)
    if (too_few := overlaps < min(min_overlap, left.length)).any():
        np.copyto(values, np.nan, where=too_few)
    if not measure.is_distance:
        values.clip(-1, 1, out=values)
    if left == right:
        _mirror(values)
        np.fill_diagonal(values, values.diagonal() * 0 + (0 if measure.is_distance else 1))
    return values


def _mirror(square: np.ndarray) -> None:
    """Copy the upper triangle to the lower, in steps that stay in the processor's cache."""
    for rows in slices(len(square), 64):
        square[rows.stop :, rows] = square[rows, rows.stop :].T
        corner = square[rows, rows]
        np.copyto(corner, corner.T, where=np.tri(len(corner), dtype=bool))

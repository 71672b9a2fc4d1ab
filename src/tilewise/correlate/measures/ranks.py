"""Ranks for Spearman and Kendall. Each vector is sorted once, whatever it is compared with."""

import numpy as np

from tilewise.correlate.measures.vectors import Vectors
from tilewise.runtime.compiling import kernel
from tilewise.runtime.progress import Progress
from tilewise.runtime.threads import ordered_map, slices

_BATCH_VALUES = 1 << 17


def rank_vectors(vectors: Vectors, threads: int) -> np.ndarray:
    """Return the ranks of each vector in a row."""
    ranks = vectors.vectors()
    progress = Progress("ranking", ranks.size)
    batches = (ranks[rows] for rows in slices(vectors.width, _BATCH_VALUES // vectors.length))
    for size in ordered_map(rank_in_place, batches, threads):
        progress.advance(size)
    return ranks


def rank_in_place(vectors: np.ndarray) -> int:
    """Rank each row from 1, and count the values. Ties share their mean rank, and gaps stay."""
    # Infinity sorts last as NaN does, but keeps numpy on its vectorised sort.
    np.fmin(vectors, np.inf, out=vectors)
    _assign_ranks(vectors, np.argsort(vectors, axis=1))
    return vectors.size


@kernel
def _assign_ranks(vectors: np.ndarray, orders: np.ndarray) -> None:
    length = vectors.shape[1]
    for v in range(len(vectors)):
        vector, order = vectors[v], orders[v]
        start = 0
        while start < length:
            value, stop = vector[order[start]], start + 1
            while stop < length and vector[order[stop]] == value:
                stop += 1
            rank = np.nan if value == np.inf else (start + stop + 1) / 2
            for i in range(start, stop):
                vector[order[i]] = rank
            start = stop

"""Step 1c, for Spearman and Kendall: each vector is sorted once, and replaced by its ranks."""

from pathlib import Path

import numpy as np

from tilewise.blocks import Block, write_block
from tilewise.compiled import kernel
from tilewise.parallel import cut, ordered_map
from tilewise.progress import Progress

_BATCH_VALUES = 1 << 17


def rank_block(block: list[Path], ranks: Path, threads: int) -> None:
    """Write a block's ranks, from 1. Ties share their mean rank, and gaps stay gaps."""
    source = Block.open(*block)
    vectors = source.vectors()
    progress = Progress("ranking", vectors.size)
    batches = (vectors[rows] for rows in cut(source.width, _BATCH_VALUES // source.length))
    for size in ordered_map(rank_in_place, batches, threads):
        progress.advance(size)
    # float32 holds every half-integer below 2**23.
    write_block(ranks, vectors.T, np.float32 if source.length < 1 << 23 else np.float64)


def rank_in_place(vectors: np.ndarray) -> int:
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

"""Replace each vector of a block by its ranks, once for Spearman and Kendall alike."""

from pathlib import Path

import numpy as np

from tilewise.correlate.measures.ranks import rank_vectors
from tilewise.io.blocks import Block, write_block
from tilewise.runtime.job import run


def rank_block(block: list[Path], ranks: Path, threads: int) -> None:
    ranked = rank_vectors(Block.open(*block), threads)
    # float32 holds every half-integer below 2**23.
    write_block(ranks, ranked.T, np.float32 if ranked.shape[1] < 1 << 23 else np.float64)


if __name__ == "__main__":
    run(rank_block)

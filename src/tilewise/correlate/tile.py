"""Step 2: a tile compares every vector of one block with every vector of another."""

from importlib import import_module
from pathlib import Path

import numpy as np

from tilewise.blocks import Block, write_block
from tilewise.correlate.methods import METHODS


def compute_tile(
    left: list[Path],
    right: list[Path],
    method: str,
    min_overlap: int,
    precision: str,
    tile: Path,
    threads: int,
) -> None:
    """Write the tile of two blocks, with a row for each vector of `left`. NaN is undefined."""
    blocks = Block.open(*left), Block.open(*right)
    measure = import_module(f"tilewise.correlate.measures.{method}")
    values, overlaps = measure.compare(*blocks, threads, precision == "single")
    np.copyto(values, np.nan, where=overlaps < min(min_overlap, blocks[0].length))
    if not METHODS[method].is_distance:
        values.clip(-1, 1, out=values)
    if left == right:
        diagonal = values.diagonal() * 0 + (0 if METHODS[method].is_distance else 1)
        values = np.where(np.tri(len(values), dtype=bool), values.T, values)
        np.fill_diagonal(values, diagonal)
    write_block(tile, values)

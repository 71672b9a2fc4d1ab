"""Compare every vector of one block with every vector of another."""

from pathlib import Path

from tilewise.correlate.measures import MEASURES
from tilewise.correlate.measures.tile import tile_values
from tilewise.io.blocks import Block, write_block
from tilewise.runtime.job import run


def compute_tile(
    left: list[Path],
    right: list[Path],
    method: str,
    min_overlap: int,
    precision: str,
    tile: Path,
    threads: int,
) -> None:
    blocks, single = (Block.open(*left), Block.open(*right)), precision == "single"
    write_block(tile, tile_values(MEASURES[method], *blocks, min_overlap, threads, single))


if __name__ == "__main__":
    run(compute_tile)

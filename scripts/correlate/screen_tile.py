"""Find the pairs of two blocks that may be edges of the network."""

from pathlib import Path

from tilewise.correlate.measures import MEASURES
from tilewise.correlate.network.selection import Selection
from tilewise.correlate.network.tile import find_candidates
from tilewise.correlate.store.candidates import write_candidates
from tilewise.io.blocks import Block
from tilewise.runtime.errors import located
from tilewise.runtime.job import run


def screen_tile(
    name: str,
    left: list[Path],
    right: list[Path],
    vectors: int,
    method: str,
    min_overlap: int,
    selection: Selection,
    edges: Path,
    histogram: Path,
    threads: int,
) -> None:
    """`vectors` counts those of all blocks."""
    blocks = Block.open(*left), Block.open(*right)
    with located(f"{name}: "):
        selection.check_size(vectors, blocks[0].length)
        found = find_candidates(MEASURES[method], *blocks, selection, min_overlap, threads)
    write_candidates(edges, histogram, found)


if __name__ == "__main__":
    run(screen_tile)

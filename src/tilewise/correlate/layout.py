"""How vectors are dealt into blocks and blocks into pairs, and what the jobs will need.

The Snakefile imports this module, so it stays free of numerical libraries.
"""

import json
import os
from dataclasses import asdict, dataclass
from itertools import accumulate, pairwise
from math import ceil
from pathlib import Path
from typing import Self

BLOCK_NAME = r"[0-9a-f]{12}_\d+"
MAX_BLOCKS = 256  # 32,896 tiles; Snakemake takes long to plan many more.

# One layout serves every method, so that a new method reuses the blocks. It is sized for the
# dearest, Kendall: at about 2 ns per position per pair, the largest tile takes under five minutes.
_BLOCK_VALUES = 1 << 26
_TILE_WORK = 1 << 37  # Pairs times positions
_BLOCK_VECTORS = 2048  # Bounds the tile itself, where vectors are short.
# A network's tile is never stored, so it may be large, but both its blocks are in memory.
_NETWORK_BLOCK_VECTORS, _NETWORK_BLOCK_VALUES = 1 << 15, 1 << 24

Pair = tuple[int, int]


def balanced_rows(blocks: int) -> list[list[Pair]]:
    """Each pair of blocks once, in rows whose lengths differ by one at most.

    Row i pairs block i with itself and the next blocks, round the circle, halfway. When the number
    is even, two rows would reach the pair of opposite blocks, and the first takes it.
    """
    return [
        [
            (i, (i + offset) % blocks)
            for offset in range(blocks // 2 + 1)
            if 2 * offset < blocks or 2 * i < blocks
        ]
        for i in range(blocks)
    ]


def count_blocks(setting: int | str, vectors: int, length: int, is_network: bool = False) -> int:
    if isinstance(setting, int):
        return min(setting, vectors)
    length = max(length, 1)
    widest = min(_BLOCK_VALUES // length, int((_TILE_WORK / length) ** 0.5), _BLOCK_VECTORS)
    if is_network:
        widest = min(_NETWORK_BLOCK_VALUES // length, _NETWORK_BLOCK_VECTORS)
    blocks = ceil(0.97 * vectors / max(widest, 1))  # The length may be an estimate.
    # With an odd number, every balanced row has as many tiles.
    return min(blocks if blocks == 2 else blocks | 1, MAX_BLOCKS - 1, vectors)


def equal_spans(vectors: int, blocks: int) -> list[slice]:
    """Their lengths differ by one at most."""
    return [slice(*span) for span in pairwise(vectors * i // blocks for i in range(blocks + 1))]


def tree_bytes(vectors: int) -> int:
    """The distance of each pair once, which hclust needs in memory."""
    return 4 * vectors * (vectors - 1)


def disk_bytes(vectors: int) -> int:
    """About what the tiles and the matrix of one method take."""
    return 12 * vectors**2


@dataclass(frozen=True)
class Layout:
    """The blocks, in input order. A block's name changes whenever its content may have, so a tile,
    which is named by its two blocks, is good for as long as both are in the layout."""

    length: int
    names: list[str]
    widths: list[int]
    files: list[list[str]]  # From the folder of blocks

    @classmethod
    def read(cls, folder: Path | str) -> Self:
        return cls(**json.loads(Path(folder, "layout.json").read_text()))

    def write(self, folder: Path) -> None:
        (folder / "layout.json").write_text(json.dumps(asdict(self)))

    def paths(self, folder: Path | str, block: int) -> list[Path]:
        return [Path(os.path.normpath(Path(folder, file))) for file in self.files[block]]

    @property
    def blocks(self) -> int:
        return len(self.names)

    @property
    def vectors(self) -> int:
        return sum(self.widths)

    @property
    def spans(self) -> list[slice]:
        return [slice(*span) for span in pairwise([0, *accumulate(self.widths)])]

    @property
    def width(self) -> int:
        """Of the widest block."""
        return max(self.widths)

    @property
    def tiles(self) -> list[Pair]:
        """The earlier block is always on the left, so a tile outlasts the addition of blocks."""
        return [(min(pair), max(pair)) for row in balanced_rows(self.blocks) for pair in row]

    def row_of(self, left: int, right: int) -> int:
        """The balanced row that holds a tile."""
        return left if 2 * (right - left) <= self.blocks else right

    def tile_name(self, left: int, right: int) -> str:
        return f"{self.names[left]}-{self.names[right]}"

    def share_of_work(self, left: int, right: int) -> float:
        return (
            (1 if left == right else 2) * self.widths[left] * self.widths[right] / self.vectors**2
        )

    @property
    def block_bytes(self) -> int:
        return 8 * self.width * self.length

    @property
    def tile_bytes(self) -> int:
        return 8 * self.width**2

    @property
    def band_bytes(self) -> int:
        """One block's rows of the finished matrix."""
        return 8 * self.width * self.vectors

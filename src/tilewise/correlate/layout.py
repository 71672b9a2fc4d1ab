"""How vectors are dealt into blocks and blocks into pairs, and what the jobs will need.

The Snakefile imports this module, so it stays free of numerical libraries.
"""

import json
from dataclasses import asdict, dataclass
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import Self

MAX_BLOCKS = 256  # 32,896 tiles; Snakemake takes long to plan many more.

# One layout serves every method, so that a new method reuses the blocks. It is sized for the
# dearest, Kendall: at about 2 ns per position per pair, the largest tile takes under five minutes.
_BLOCK_VALUES = 1 << 26
_TILE_WORK = 1 << 37  # Pairs times positions
_BLOCK_VECTORS = 2048  # Bounds the tile itself, where vectors are short.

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


def count_blocks(setting: int | str, vectors: int, length: int) -> int:
    if isinstance(setting, int):
        return min(setting, vectors)
    length = max(length, 1)
    widest = min(_BLOCK_VALUES // length, int((_TILE_WORK / length) ** 0.5), _BLOCK_VECTORS)
    return min(ceil(vectors / max(widest, 1)), MAX_BLOCKS)


@dataclass(frozen=True)
class Layout:
    vectors: int
    length: int
    blocks: int

    @classmethod
    def read(cls, folder: Path | str) -> Self:
        return cls(**json.loads(Path(folder, "layout.json").read_text()))

    def write(self, folder: Path) -> None:
        (folder / "layout.json").write_text(json.dumps(asdict(self)))

    @property
    def spans(self) -> list[slice]:
        """Each block's vectors, in input order. Their numbers differ by one at most."""
        edges = (self.vectors * i // self.blocks for i in range(self.blocks + 1))
        return [slice(*span) for span in pairwise(edges)]

    @property
    def width(self) -> int:
        """Of the widest block."""
        return ceil(self.vectors / self.blocks)

    @property
    def tiles(self) -> list[Pair]:
        return [pair for row in balanced_rows(self.blocks) for pair in row]

    def share_of_work(self, left: int, right: int) -> float:
        return (1 if left == right else 2) / self.blocks**2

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

    @property
    def tree_bytes(self) -> int:
        """The distance of each pair once, which hclust needs in memory."""
        return 4 * self.vectors * (self.vectors - 1)

    @property
    def disk_bytes(self) -> int:
        """The tiles and the matrix of one method."""
        return len(self.tiles) * self.tile_bytes + 8 * self.vectors**2


def read_ids(folder: Path) -> list[str]:
    """The vectors' names, from the folder of blocks."""
    ids: list[str] = json.loads((folder / "ids.json").read_text())
    return ids


def write_ids(folder: Path, ids: list[str]) -> None:
    (folder / "ids.json").write_text(json.dumps(ids))

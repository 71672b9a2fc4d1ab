"""The blocks of a job. The Snakefile imports this module, so it needs no numerical library."""

import json
import os
from dataclasses import asdict, dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Self

from tilewise.correlate.measures.tiling import Pair, block_pairs

BLOCK_NAME = r"[0-9a-f]{16}_\d+"
SMALL_PART = "small"  # This file marks a parsed part that `transform: auto` would leave as it is.


@dataclass(frozen=True)
class Layout:
    """The blocks are in input order, and each is named after its values. So a tile, which is named
    by its two blocks, is good for as long as both are in the layout."""

    length: int
    names: list[str]
    widths: list[int]
    files: list[list[str]]  # From the folder of blocks
    has_gaps: bool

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
        """Return the width of the widest block."""
        return max(self.widths)

    @property
    def tiles(self) -> list[Pair]:
        return block_pairs(self.blocks)

    def row_of(self, left: int, right: int) -> int:
        """Return the balanced row that holds a tile."""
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
    def matrix_rows_bytes(self) -> int:
        """Return the size of one block's rows of the finished matrix."""
        return 8 * self.width * self.vectors

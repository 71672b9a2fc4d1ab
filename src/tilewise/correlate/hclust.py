"""A tree as R's `hclust` gives it, with its order and cuts. Nothing here recurses."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tilewise.tsv import read_tsv, write_tsv


@dataclass(frozen=True)
class Tree:
    """In R's notation: -i is leaf i, and +i is the cluster made by merge i. Both count from 1."""

    merges: list[tuple[int, int]]
    heights: list[float]

    @classmethod
    def from_linkage(cls, pairs: list[list[int]], heights: list[float]) -> Self:
        """From scipy's notation. R puts leaves before clusters, and the earlier of two first."""
        leaves = len(pairs) + 1

        def renamed(node: int) -> int:
            return -(node + 1) if node < leaves else node - leaves + 1

        return cls([(renamed(min(pair)), renamed(max(pair))) for pair in pairs], heights)

    @classmethod
    def read(cls, path: Path) -> Self:
        columns = read_tsv(path)
        merges = zip(map(int, columns["a"]), map(int, columns["b"]), strict=True)
        return cls(list(merges), list(map(float, columns["height"])))

    def write(self, path: Path) -> None:
        rows = ((*merge, height) for merge, height in zip(self.merges, self.heights, strict=True))
        write_tsv(path, ["a", "b", "height"], rows)

    @property
    def leaves(self) -> int:
        return len(self.merges) + 1

    def height(self, node: int) -> float:
        return self.heights[node - 1] if node > 0 else 0.0

    def order(self) -> list[int]:
        """The leaves from left to right, counted from 0."""
        order, stack = [], [len(self.merges)]
        while stack:
            node = stack.pop()
            if node < 0:
                order.append(-node - 1)
            else:
                stack += reversed(self.merges[node - 1])
        return order

    def positions(self) -> list[int]:
        """Each leaf's place from the left, counted from 0."""
        return sorted(range(self.leaves), key=self.order().__getitem__)

    def cut(self, k: int) -> list[int]:
        """Each leaf's cluster among exactly k, numbered from 1 by first appearance.

        The last k - 1 merges are undone. Cutting at a height would fail where heights tie, or fall
        as median and centroid heights can.
        """
        root: dict[int, int] = {}
        for step in range(self.leaves - k, 0, -1):
            for child in self.merges[step - 1]:
                root[child] = root.get(step, step)
        numbers: dict[int, int] = {}
        roots = (root.get(-leaf, -leaf) for leaf in range(1, self.leaves + 1))
        return [numbers.setdefault(top, len(numbers) + 1) for top in roots]

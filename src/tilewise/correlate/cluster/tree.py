"""A tree as R's `hclust` gives it, with its order and cuts. Nothing here recurses."""

from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Tree:
    """The merges are in R's notation: -i is leaf i, and +i is the cluster made by merge i."""

    merges: list[tuple[int, int]]
    heights: list[float]

    @classmethod
    def from_linkage(cls, pairs: list[list[int]], heights: list[float]) -> Self:
        """Convert from scipy's notation. R puts leaves before clusters, and the earlier first."""
        leaves = len(pairs) + 1

        def renamed(node: int) -> int:
            return -(node + 1) if node < leaves else node - leaves + 1

        return cls([(renamed(min(pair)), renamed(max(pair))) for pair in pairs], heights)

    def to_linkage(self) -> list[tuple[int, int, float, int]]:
        """Convert to scipy's notation, in which a merge has two nodes, a height and a size."""
        sizes, rows = [1] * self.leaves, []
        for merge, height in zip(self.merges, self.heights, strict=True):
            a, b = (-node - 1 if node < 0 else node + self.leaves - 1 for node in merge)
            sizes.append(sizes[a] + sizes[b])
            rows.append((a, b, height, sizes[-1]))
        return rows

    @property
    def leaves(self) -> int:
        return len(self.merges) + 1

    def height(self, node: int) -> float:
        return self.heights[node - 1] if node > 0 else 0.0

    def order(self) -> list[int]:
        """Return the leaves from left to right, counted from 0."""
        order, stack = [], [len(self.merges)]
        while stack:
            node = stack.pop()
            if node < 0:
                order.append(-node - 1)
            else:
                stack += reversed(self.merges[node - 1])
        return order

    def positions(self) -> list[int]:
        """Return each leaf's place from the left, counted from 0."""
        return sorted(range(self.leaves), key=self.order().__getitem__)

    def cut(self, k: int) -> list[int]:
        """Return each leaf's cluster among exactly k, numbered from 1 by first appearance.

        The last k - 1 merges are undone. Cutting at a height would fail where heights tie, or fall
        as median and centroid heights can.
        """
        return self.pruned(k)[0]

    def pruned(self, k: int) -> tuple[list[int], "Tree"]:
        """Return the cut into k, and the tree whose leaves are those k clusters."""
        root: dict[int, int] = {}
        for step in range(made := self.leaves - k, 0, -1):
            for child in self.merges[step - 1]:
                root[child] = root.get(step, step)
        numbers: dict[int, int] = {}
        roots = (root.get(-leaf, -leaf) for leaf in range(1, self.leaves + 1))
        clusters = [numbers.setdefault(top, len(numbers) + 1) for top in roots]

        def renamed(node: int) -> int:
            return node - made if node > made else -numbers[node]

        above = [(renamed(a), renamed(b)) for a, b in self.merges[made:]]
        return clusters, Tree(above, self.heights[made:])

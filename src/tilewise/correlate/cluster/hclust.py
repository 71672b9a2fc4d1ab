"""Hierarchical clustering, with R's merges and heights."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from math import isqrt

import numpy as np

# The public `fastcluster.linkage` copies the distances even when told not to, which would double a
# tree's memory. This is the function that it wraps, and the reason that its version is pinned.
from _fastcluster import linkage_wrap

from tilewise.correlate.cluster.linkages import LINKAGES
from tilewise.correlate.cluster.tree import Tree


def hclust(distances: np.ndarray, linkage: str) -> Tree:
    """Cluster condensed distances, which are overwritten."""
    how = LINKAGES[linkage]
    if how.via_roots:
        np.sqrt(distances, out=distances)
    leaves = isqrt(2 * len(distances)) + 1
    steps = np.empty((leaves - 1, 4))
    linkage_wrap(leaves, distances, steps, how.fastcluster_code)
    heights = steps[:, 2] ** 2 if how.via_roots else steps[:, 2]
    return Tree.from_linkage(steps[:, :2].astype(int).tolist(), heights.tolist())


def condense(rows: Iterable[np.ndarray], size: int) -> np.ndarray:
    """Put the rows of a square matrix, each from past the diagonal, one after the other."""
    values, filled = np.empty(size * (size - 1) // 2), 0
    for done, row in enumerate(rows, start=1):
        values[filled : filled + size - done] = row[done:]
        filled += size - done
    return values


def cut_square(distances: np.ndarray, linkage: str, ks: Collection[int]) -> dict[int, np.ndarray]:
    """Build the tree of a square matrix, and return its cuts, counted from 0."""
    tree = hclust(distances[_upper(len(distances))].astype(float), linkage)
    finest, above = tree.pruned(min(max(ks), tree.leaves))
    leaves = np.array(finest) - 1
    return {k: np.array(above.cut(min(k, above.leaves)))[leaves] - 1 for k in ks}


@lru_cache(1)
def _upper(size: int) -> np.ndarray:
    return ~np.tri(size, dtype=bool)

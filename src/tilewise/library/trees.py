"""Hierarchical clustering of distances."""

import sys
from math import isqrt
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from tilewise.correlate.cluster import hclust as clustering
from tilewise.correlate.cluster.hclust import condense
from tilewise.correlate.cluster.linkages import LINKAGES
from tilewise.correlate.cluster.newick import to_newick
from tilewise.correlate.cluster.tree import Tree
from tilewise.library.arguments import Labelled, as_numbers, one_of, whole_number
from tilewise.runtime.errors import InputError
from tilewise.runtime.threads import slices

if TYPE_CHECKING:
    import pandas as pd

_ROUNDING = 1e-6  # How far from symmetric a matrix may be, relative to its largest value


class LabelledTree:
    """A tree of merges, whose leaves are the rows of the distances in their order."""

    def __init__(self, tree: Tree, labels: "pd.Index | None") -> None:
        self._tree = tree
        self.labels = labels  # None for a tree of an array

    def __repr__(self) -> str:
        return f"<tree of {self._tree.leaves:,} leaves>"

    def cut(self, k: int) -> Any:
        """Return each leaf's cluster among exactly k, numbered from 1 as R's `cutree` does.

        It is a Series where the leaves have labels, or else an array.
        """
        clusters = np.array(self._tree.cut(whole_number(k, "k", self._tree.leaves)))
        if self.labels is None:
            return clusters
        return sys.modules["pandas"].Series(clusters, self.labels, name=f"k{k}")

    @property
    def order(self) -> np.ndarray:
        """The leaves stand in this order from left to right, and are counted from 0."""
        return np.array(self._tree.order())

    @property
    def linkage(self) -> np.ndarray:
        """This is scipy's linkage matrix, for `dendrogram` and seaborn's `clustermap`."""
        return np.array(self._tree.to_linkage())

    def newick(self) -> str:
        """Return the tree as Newick text, in which a branch is half a difference in height."""
        names = range(self._tree.leaves) if self.labels is None else self.labels
        return to_newick(self._tree, [*map(str, names)])


def hclust(d: "pd.DataFrame | ArrayLike", linkage: str = "ward.D2") -> LabelledTree:
    """Cluster distances, with the merges, heights and order of R's `hclust`.

    Args:
        d: A square matrix of distances, as from `distances`, or scipy's condensed form of one.
        linkage: By its name in R: "ward.D", "ward.D2", "single", "complete", "average",
            "mcquitty", "median" or "centroid".

    >>> hclust([[0, 1, 5], [1, 0, 4], [5, 4, 0]], "average").cut(2).tolist()
    [1, 1, 2]
    """
    linkage, given = one_of(linkage, LINKAGES, "linkage"), as_numbers(d, "d")
    values, shape = given.values, given.values.shape
    size = isqrt(2 * len(values)) + 1 if len(shape) == 1 else max(shape, default=0)
    if size < 2 or shape not in [(size, size), (size * (size - 1) // 2,)]:
        raise InputError(
            f"d has the shape {shape}; give the distances between two or more things, as a square "
            "matrix such as that of tilewise.distances"
        )
    condensed = values.astype(np.float64) if len(shape) == 1 else condense(values, size)
    if not np.isfinite(largest := condensed.max()):
        raise _bad_value(given, ~np.isfinite(values), "a tree needs every distance to be finite")
    if len(shape) == 2:
        _check_square(given, _ROUNDING * largest)
    if condensed.min() < -_ROUNDING * largest:
        raise _bad_value(given, values < -_ROUNDING * largest, "a distance cannot be negative")
    np.maximum(condensed, 0, out=condensed)
    is_numbered = given.index is not None and given.index.dtype.kind == "i"
    labels = given.columns if is_numbered else given.index
    return LabelledTree(clustering.hclust(condensed, linkage), labels)


def _check_square(given: Labelled, tolerance: float) -> None:
    values = given.values
    if not (np.abs(values.diagonal()) <= max(tolerance, 1e-12)).all():
        raise InputError(
            "d is not zero on its diagonal, so it holds no distances; for correlations, give 1 - r"
        )
    for rows in slices(len(values), 64):
        if not (
            np.abs(values[rows, rows.start :] - values[rows.start :, rows].T) <= tolerance
        ).all():
            raise _bad_value(
                given, ~(np.abs(values - values.T) <= tolerance), "d must be symmetric"
            )


def _bad_value(given: Labelled, is_bad: np.ndarray, rule: str) -> InputError:
    at = tuple(np.argwhere(is_bad)[0])
    place = given.place(*at) if len(at) == 2 else f"entry {at[0]}"
    return InputError(f"d, {place}: found {given.values[at]:g}, but {rule}; correct or remove it")

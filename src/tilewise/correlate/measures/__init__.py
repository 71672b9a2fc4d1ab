"""The measures. One table serves matrices, networks and the library.

A measure's module has `compare(left, right, threads, single)`, which takes two sets of `Vectors`
and returns two arrays: the measure of every pair (NaN if undefined), and the number of positions
that the pair has in common. For a set against itself, only the upper triangle and the diagonal
count. `single` allows products in single precision.

Euclidean, Pearson and Spearman are fast because they are one matrix product, streamed over the
blocks (`sums`). They stay exact because each knows for which pairs that is not enough, and does
those again one by one (`direct`, `rerank`). Kendall has no such shortcut, and counts (`counters`,
`signs`).
"""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

    from tilewise.correlate.measures.vectors import Vectors


@dataclass(frozen=True)
class Measure:
    """The defaults are right for any correlation. The other values open faster or truer paths."""

    label: str
    module: str  # It is imported on first use, so the Snakefile can read this table.
    on_ranks: bool = False  # `compare` is given each vector's ranks.
    is_distance: bool = False  # Otherwise it is a correlation, whose distance is 1 - r.
    is_pearson: bool = False  # It is Pearson's r of what it is given, so a product can screen it.
    is_kendall: bool = False  # It has Kendall's null distribution, and not that of Pearson's r.
    seconds: float = 1e-9  # For one position of one pair, on one core
    seconds_with_gaps: float = 1e-9

    def compare(
        self, left: "Vectors", right: "Vectors", threads: int, single: bool = False
    ) -> "tuple[np.ndarray, np.ndarray]":
        return import_module(self.module).compare(left, right, threads, single)

    def to_distances(self, values: "np.ndarray") -> "np.ndarray":
        """Overwrite values of this measure with the distances that a tree is built from."""
        if not self.is_distance:
            values *= -1
            values += 1
        return values

    def squared(self, distances: "np.ndarray") -> "np.ndarray":
        """Return the squared lengths behind such distances, which 1 - r is already."""
        return distances**2 if self.is_distance else distances


_PRODUCT = 5e-11  # The seconds of a measure that is a matrix product

MEASURES = {
    "euclidean": Measure(
        "Euclidean distance",
        f"{__name__}.euclidean",
        is_distance=True,
        seconds=_PRODUCT,
        seconds_with_gaps=4 * _PRODUCT,
    ),
    "pearson": Measure(
        "Pearson correlation",
        f"{__name__}.pearson",
        is_pearson=True,
        seconds=_PRODUCT,
        seconds_with_gaps=4 * _PRODUCT,
    ),
    "spearman": Measure(
        "Spearman correlation",
        f"{__name__}.spearman",
        on_ranks=True,
        is_pearson=True,
        seconds=_PRODUCT,
    ),
    "kendall": Measure("Kendall's tau-b", f"{__name__}.kendall", on_ranks=True, is_kendall=True),
}
CORRELATIONS = [name for name, measure in MEASURES.items() if not measure.is_distance]

"""What is known about a measure. The Snakefile reads it, so it needs no numerical library."""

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

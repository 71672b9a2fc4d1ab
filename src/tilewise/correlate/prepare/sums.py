"""What one pass over a matrix of any size can gather: sums for each feature, or some features."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from tilewise.correlate.arithmetic import ratio
from tilewise.correlate.prepare.submatrix import Submatrix


class Sums(NamedTuple):
    """Each has a row for each feature, and a column for each weighting of the samples."""

    counts: np.ndarray
    totals: np.ndarray
    squares: np.ndarray
    shifts: np.ndarray  # The sums are about one of the feature's values, which saves digits.

    @classmethod
    def of(cls, matrix: Iterable[Submatrix], features: int, weights: np.ndarray) -> Self:
        """`weights` has a row for each sample, such as the indicators of its group."""
        shifts = np.full(features, np.nan)
        counts, totals, squares = np.zeros((3, features, weights.shape[1]))
        for sub in matrix:
            rows, own = sub.features, weights[sub.samples]
            if (unseen := np.isnan(shifts[rows])).any():
                shifts[rows] = np.where(unseen, np.fmax.reduce(sub.values, axis=1), shifts[rows])
            centred = sub.values - shifts[rows, None]
            counts[rows] += own.sum(axis=0)
            if (gaps := np.isnan(centred)).any():
                centred[gaps] = 0
                counts[rows] -= gaps @ own
            totals[rows] += centred @ own
            squares[rows] += np.square(centred, out=centred) @ own
        return cls(counts, totals, squares, shifts[:, None])

    def pooled(self, members: np.ndarray) -> "Sums":
        """Add up the columns, by the indicators of the wider groups that they belong to."""
        counts, totals, squares = (sums @ members for sums in self[:3])
        return Sums(counts, totals, squares, self.shifts)

    @property
    def offsets(self) -> np.ndarray:
        """Return the means, less the shifts."""
        return ratio(self.totals, self.counts)

    @property
    def means(self) -> np.ndarray:
        return np.asarray(self.shifts + self.offsets)

    @property
    def scatter(self) -> np.ndarray:
        """Return the sums of squares about the means. Mere rounding counts as 0."""
        scatter = self.squares - self.totals * np.nan_to_num(self.offsets)
        return np.where(scatter < 1e-12 * self.squares, 0, scatter)

    @property
    def whole_scatter(self) -> np.ndarray:
        """Return each feature's scatter over all the columns together."""
        return self.pooled(np.ones((self.counts.shape[1], 1))).scatter[:, 0]


def take_rows(matrix: Iterable[Submatrix], rows: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Return these features, in this order, of a matrix of this shape. None may be repeated."""
    places, taken = np.full(shape[0], -1), np.empty((len(rows), shape[1]))
    places[rows] = np.arange(len(rows))
    for sub in matrix:
        own = places[sub.features]
        taken[own[own >= 0], sub.samples] = sub.values[own >= 0]
    return taken

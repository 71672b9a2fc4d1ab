"""Means and centred sums of products, of a block, and merged exactly (Chan, Golub and LeVeque).

Sums of raw products would lose every digit of a small variance around a large mean. With missing
values each pair of variables has its own rows, and so its own count, means and sums of squares.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Moments:
    """The entry [i, j] is over the rows that have both variables. Without missing values, one
    column serves all j.
    """

    counts: np.ndarray
    means: np.ndarray  # Of variable i
    squares: np.ndarray  # Of variable i around that mean
    products: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        """`values` has a row for each variable, and is overwritten."""
        rows = values.shape[1]
        with np.errstate(invalid="ignore", divide="ignore"):
            centre = values.sum(axis=1, keepdims=True) / max(rows, 1)
            if np.isfinite(centre).all():
                values -= centre
                products = values @ values.T
                return cls(np.full((1, 1), rows), centre, np.diag(products)[:, None], products)
            is_missing = np.isnan(values)
            present = (~is_missing).astype(float)
            values[is_missing] = 0
            centre = values.sum(axis=1, keepdims=True) / present.sum(axis=1, keepdims=True).clip(1)
            values -= centre
            values[is_missing] = 0
            counts, sums = present @ present.T, values @ present.T
            shifts = sums / counts.clip(1)
            products = values @ values.T - shifts * sums.T
            squares = np.square(values, out=values) @ present.T - shifts * sums
        return cls(counts, centre + shifts, squares, products)

    def __add__(self, other: Self) -> Self:
        counts = self.counts + other.counts
        share = other.counts / counts.clip(1)
        with np.errstate(invalid="ignore"):
            gap = other.means - self.means
            weighted = gap * (self.counts * share)
            return type(self)(
                counts,
                np.where(self.counts > 0, self.means + gap * share, other.means),
                self.squares + other.squares + weighted * gap,
                self.products + other.products + weighted * gap.T,
            )

    def covariance(self) -> np.ndarray:
        return _symmetric(self.products / np.where(self.counts > 1, self.counts - 1, np.nan))

    def correlation(self) -> np.ndarray:
        """Return the correlations, with NaN for a variable that varies by no more than the rounding
        of its mean.
        """
        rounding = self.counts * (4 * np.finfo(float).eps * self.means) ** 2
        spread = np.sqrt(np.where(self.squares > rounding, self.squares, np.nan))
        result = (self.products / (spread * spread.T)).clip(-1, 1)
        np.fill_diagonal(result, np.diag(result).round())
        return _symmetric(result)


def _symmetric(matrix: np.ndarray) -> np.ndarray:
    return np.triu(matrix) + np.triu(matrix, 1).T

"""What ties and gaps leave of each pair of vectors, which scales Kendall's score and its variance.

All follows from the sizes t of a vector's runs of equal values. A gap in its partner shrinks one
run, so a pair costs time in proportion to its gaps.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tilewise.runtime.compiling import kernel


@dataclass(frozen=True)
class Runs:
    """These sums of t, t**2 and t**3 broadcast to a row per vector and a column per partner."""

    count: np.ndarray
    squares: np.ndarray
    cubes: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, partners: np.ndarray) -> Self:
        owners, gaps = np.nonzero(partners == 0)
        starts = np.searchsorted(owners, np.arange(len(partners) + 1 if len(gaps) else 2))
        return cls(*_power_sums(keys, starts, gaps.copy()))

    @property
    def T(self) -> "Runs":  # noqa: N802
        return Runs(self.count.T, self.squares.T, self.cubes.T)

    @property
    def untied_pairs(self) -> np.ndarray:
        return np.asarray((self.count**2 - self.squares) / 2)

    @property
    def sign_products(self) -> np.ndarray:
        """Return the sum of sign(a - b) sign(a - c) over all triples of distinct positions."""
        return np.asarray((self.count**3 - self.cubes) / 3 - 2 * self.untied_pairs)


def common_runs(x_keys: np.ndarray, y_keys: np.ndarray) -> tuple[Runs, Runs]:
    """Return the runs of both sides, with a row for each x and a column for each y."""
    return Runs.of(x_keys, y_keys), Runs.of(y_keys, x_keys).T


def tau_errors(x_keys: np.ndarray, y_keys: np.ndarray) -> np.ndarray:
    """Return the standard deviation of each pair's tau-b over all orders of one vector's values."""
    x, y = common_runs(x_keys, y_keys)
    n = np.minimum(x.count, y.count)
    with np.errstate(divide="ignore", invalid="ignore"):
        triples = x.sign_products / x.untied_pairs * (y.sign_products / y.untied_pairs)
        return np.asarray(np.sqrt((2 + triples / (n - 2)) / (n * (n - 1))))


@kernel
def _power_sums(keys: np.ndarray, starts: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    sums = np.empty((3, len(keys), len(starts) - 1))
    sizes = np.empty(keys.shape[1] + 1)
    for i in range(len(keys)):
        vector = keys[i]
        sizes[:] = 0
        for key in vector:
            sizes[key] += 1
        own_count = own_squares = own_cubes = 0.0
        for t in sizes[1:]:
            own_count, own_squares, own_cubes = own_count + t, own_squares + t**2, own_cubes + t**3
        for j in range(len(starts) - 1):
            count, squares, cubes = own_count, own_squares, own_cubes
            for gap in range(starts[j], starts[j + 1]):
                key = vector[gaps[gap]]
                if key:
                    sizes[key] -= 1
                    t = sizes[key]
                    count -= 1
                    squares -= 2 * t + 1
                    cubes -= 3 * t * (t + 1) + 1
            for gap in range(starts[j], starts[j + 1]):
                sizes[vector[gaps[gap]]] += 1
            sums[0, i, j], sums[1, i, j], sums[2, i, j] = count, squares, cubes
    return sums

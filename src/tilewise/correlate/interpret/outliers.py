"""Samples that lack too many values, or are too far from all others, or too near to one.

Distance is judged by near neighbours only, so that a small, distinct group holds no outliers.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tilewise.correlate.measures.measure import Measure

_RANK = 3  # The neighbour that measures isolation; a twin or two do not hide an outlier from it.
_FEWEST = 6  # With fewer samples there is no telling what is usual.
_MAD_TO_SD = 1.4826  # As in R's `mad`


class Neighbours(NamedTuple):
    nearest: np.ndarray
    distance: np.ndarray  # To the nearest
    isolation: np.ndarray
    flag: np.ndarray  # "outlier", "near-duplicate" or ""


def nearest_neighbours(
    distances: Iterable[tuple[slice, np.ndarray]], size: int, measure: Measure
) -> Neighbours:
    """Find each sample's neighbours, in one pass over the distances' rows."""
    rank = min(_RANK, size - 1) - 1
    nearest, (closest, isolation) = np.empty(size, int), np.empty((2, size))
    for place, rows in distances:
        np.fill_diagonal(rows[:, place], np.inf)
        nearest[place], closest[place] = rows.argmin(axis=1), rows.min(axis=1)
        isolation[place] = np.partition(rows, rank, axis=1)[:, rank]
    lengths = np.sqrt(measure.squared(np.maximum([closest, isolation], 0)))
    return Neighbours(nearest, closest, isolation, _flags(*lengths))


def too_many_missing(shares: np.ndarray) -> np.ndarray:
    """Mark the samples whose share of missing values is far above the usual."""
    return shares > np.median(shares) + np.clip(3 * _spread(shares), 0.1, 0.25)


def _flags(closest: np.ndarray, isolation: np.ndarray) -> np.ndarray:
    usual = float(np.median(isolation))
    can_judge, spread = len(closest) >= _FEWEST and usual > 0, _spread(isolation)
    twins = can_judge & (closest < min(usual / 3, usual - 3 * spread))
    outliers = can_judge & (isolation > max(1.25 * usual, usual + 5 * spread))
    twins &= twins.mean() <= 0.5  # Or they are an experiment's replicates
    twins |= closest <= 1e-6 * usual
    return np.where(twins, "near-duplicate", np.where(outliers, "outlier", ""))


def _spread(values: np.ndarray) -> float:
    return _MAD_TO_SD * float(np.median(np.abs(values - np.median(values))))

"""Samples that are too far from all others, or too near to one.

Both are judged by near neighbours only, so that a small, distinct group holds no outliers.
"""

from pathlib import Path

import numpy as np

from tilewise.correlate.matrix import Matrix
from tilewise.correlate.report.columns import write_columns
from tilewise.correlate.report.distances import distance_bands, squared
from tilewise.correlate.report.statistics import median_and_spread

_RANK = 3  # The neighbour that measures isolation; a twin or two do not hide an outlier from it.
_FEWEST = 6  # With fewer samples there is no telling what is usual.


def find_neighbours(matrix: Path, method: str, neighbours: Path) -> None:
    source = Matrix(matrix)
    ids = source.ids
    rank = min(_RANK, len(ids) - 1) - 1
    nearest, (closest, isolation) = np.empty(len(ids), int), np.empty((2, len(ids)))
    for rows, band in distance_bands(source, method, ids):
        np.fill_diagonal(band[:, rows], np.inf)
        nearest[rows], closest[rows] = band.argmin(axis=1), band.min(axis=1)
        isolation[rows] = np.partition(band, rank, axis=1)[:, rank]

    flags = _flags(*np.sqrt(squared(np.maximum([closest, isolation], 0), method)))
    columns = {"distance": closest, "isolation": isolation, "flag": flags}
    write_columns(neighbours, {"id": ids, "nearest": [ids[i] for i in nearest], **columns})


def _flags(closest: np.ndarray, isolation: np.ndarray) -> np.ndarray:
    usual, spread = median_and_spread(isolation)
    twins, outliers = closest <= 1e-6 * usual, np.zeros(len(closest), bool)
    if len(closest) >= _FEWEST and usual > 0:
        twins |= closest < min(usual / 3, usual - 3 * spread)
        outliers = isolation > max(1.25 * usual, usual + 5 * spread)
    return np.where(twins, "near-duplicate", np.where(outliers, "outlier", ""))

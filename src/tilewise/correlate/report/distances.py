"""A matrix on disk, read as the distances that its tree was built from."""

from collections.abc import Iterator

import numpy as np

from tilewise.correlate.matrix import Matrix
from tilewise.correlate.methods import METHODS


def squared(distances: np.ndarray, method: str) -> np.ndarray:
    """1 - r is the square of a length already."""
    return distances**2 if METHODS[method].is_distance else distances


def distance_bands(
    matrix: Matrix, method: str, ids: list[str]
) -> Iterator[tuple[slice, np.ndarray]]:
    """A few rows at a time, between `ids`, which are in the matrix's order."""
    wanted = set(ids)
    kept, start = np.array([name in wanted for name in matrix.ids]), 0
    for rows, whole in matrix.bands():
        band = whole if kept.all() else whole[np.ix_(kept[rows], kept)]
        yield slice(start, start + len(band)), band if METHODS[method].is_distance else 1 - band
        start += len(band)

"""Euclidean distance, as R's `dist`: with missing values, scaled up to the full length."""

import numpy as np

from tilewise.correlate.measures.sums import CANCELLATION, middle_value, pair_sums
from tilewise.correlate.measures.vectors import Vectors

_CENTRE_VECTORS = 9


def compare(
    left: Vectors, right: Vectors, threads: int, single: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    sums = pair_sums(left, right, _common_centre, threads, single)
    squares = sums.x.squares + sums.y.squares - 2 * sums.products
    close = squares < CANCELLATION * (sums.x.own_squares + sums.y.own_squares)
    if left == right:
        np.fill_diagonal(squares, 0)
        np.fill_diagonal(close, False)
    if close.any():
        from tilewise.correlate.measures import direct  # Loading numba takes 0.2 s.

        direct.recompute(direct.squared_distances, left, right, close, squares, threads)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.sqrt(squares * (left.length / sums.count)), sums.count


def _common_centre(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Moving every vector by the same amount changes no distance."""
    centre = middle_value(rows[:, :: max(rows.shape[1] // _CENTRE_VECTORS, 1)], axis=1)
    return centre, centre

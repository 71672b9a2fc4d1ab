"""Pearson's r, as R's `cor(use = "pairwise.complete.obs")`."""

import numpy as np

from tilewise.correlate.measures.sums import CANCELLATION, Sums, middle_value, pair_sums
from tilewise.correlate.measures.vectors import Vectors


def compare(
    left: Vectors, right: Vectors, threads: int, single: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    sums = centred_sums(left, right, threads, single)
    values, doubtful = from_sums(sums)
    if doubtful.any():
        from tilewise.correlate.measures import direct  # Loading numba takes 0.2 s.

        direct.recompute(direct.correlations, left, right, doubtful, values, threads)
    return values, sums.count


def centred_sums(left: Vectors, right: Vectors, threads: int, single: bool) -> Sums:
    """Each vector is shifted by the median of its first values. If those are a 64th of it, that is
    within 12 standard deviations of its mean however the file is sorted, which is near enough."""
    head = max(left.length // 64, 255)
    x = middle_value(next(left.iter_rows(head)), axis=0)
    y = x if left == right else middle_value(next(right.iter_rows(head)), axis=0)
    return pair_sums(left, right, lambda _: (x, y), threads, single)


def from_sums(sums: Sums) -> tuple[np.ndarray, np.ndarray]:
    """Return the correlations, and flag those that cancellation may have spoiled."""
    x, y, count = sums.x, sums.y, np.maximum(sums.count, 1)
    if not sums.has_gaps:  # Then all that follows is for each vector, but for the last steps.
        count = count[:1]
    x_spread, y_spread = x.squares - x.total**2 / count, y.squares - y.total**2 / count
    # A constant vector is exactly 0 once shifted, so only near-constant ones are in doubt.
    defined = ((count > 1) & (x.own_squares > 0)) & (y.own_squares > 0)
    values = (x.total / count) * y.total
    np.subtract(sums.products, values, out=values)
    with np.errstate(divide="ignore", invalid="ignore"):
        values /= np.sqrt(x_spread)
        values /= np.sqrt(y_spread)
    values[~defined] = np.nan
    cancelled = (x_spread < CANCELLATION * x.own_squares) | (
        y_spread < CANCELLATION * y.own_squares
    )
    return values, defined & cancelled

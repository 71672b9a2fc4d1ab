"""P-values, and Benjamini-Hochberg q-values over more pairs than can be kept.

A q-value is the least m t / R(t) over all t from its own p-value up, where R(t) of the m pairs have
a p-value of t or less. Any count below R(t) gives a q-value that is too high, never too low. Two
such counts are at hand: the edges that were kept, and a histogram of every pair in fine bins, where
a pair is filed under a p-value no less than its own. Its first row is by absolute value, for
t-tests on vectors without gaps. The second is by normal deviate, for all other pairs.
"""

import numpy as np
from scipy.special import ndtr, stdtr

from tilewise.correlate.measures.measure import Measure
from tilewise.correlate.network.edges import Edges

BINS = 1 << 15
MAX_DEVIATE = 40  # Its p-value is below the least double.


def least_deviates(values: np.ndarray, overlaps: np.ndarray) -> np.ndarray:
    """Return a close lower bound on the normal deviate that has the p-value of each t-test."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.sqrt((2.5 - overlaps) * np.log1p(-(values**2))))


def p_values(edges: Edges, measure: Measure) -> np.ndarray:
    if measure.is_kendall:
        return _normal_tails(edges.deviate)
    return _t_tails(edges.value, edges.overlap)


def q_values(ascending: np.ndarray, histogram: np.ndarray, length: int) -> np.ndarray:
    """Adjust the sorted p-values of distinct pairs for all the pairs in `histogram`."""
    by_value, by_deviate = map(np.flatnonzero, histogram)
    bounds = np.r_[
        _t_tails(by_value / BINS, length), _normal_tails(by_deviate * MAX_DEVIATE / BINS)
    ]
    order = np.argsort(bounds)
    bounds, counts = bounds[order], np.cumsum(histogram[histogram > 0][order])
    tested = histogram.sum()
    later_bin = np.searchsorted(bounds, ascending)
    from_bins = _least_from_each(np.r_[tested * bounds / counts, 1])[later_bin]
    ranks = np.maximum(np.arange(1, len(ascending) + 1), np.r_[0, counts][later_bin])
    return _least_from_each(np.minimum(tested * ascending / ranks, from_bins))


def support(p: np.ndarray, overlaps: np.ndarray) -> np.ndarray:
    """Raise the p-values to 2 / n!, the chance that n values fall in the same order or its reverse.
    A perfect correlation has a p-value of 0 however few its values are."""
    with np.errstate(under="ignore"):
        floors = 2 * np.cumprod(1 / np.arange(1.0, overlaps.max(initial=0) + 1))
    return np.asarray(np.maximum(p, floors[overlaps - 1]))


def _least_from_each(values: np.ndarray) -> np.ndarray:
    return np.minimum.accumulate(values[::-1])[::-1]


def _t_tails(values: np.ndarray, overlaps: np.ndarray | int) -> np.ndarray:
    sizes = np.abs(values)
    sizes[sizes > 1 - 1e-14] = 1  # Or rounding errors would set the p-value of a perfect pair
    with np.errstate(divide="ignore"):
        t = sizes * np.sqrt((overlaps - 2) / ((1 - sizes) * (1 + sizes)))
    return np.asarray(2 * stdtr(overlaps - 2.0, -t))


def _normal_tails(deviates: np.ndarray) -> np.ndarray:
    return np.asarray(2 * ndtr(-np.abs(deviates)))

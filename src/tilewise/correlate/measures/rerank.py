"""Spearman's rho where missing values change the ranks of a pair, in linear time.

Dropping a position only shrinks the run of its key. So a vector's new ranks are a running sum over
its keys' run lengths, less those that the partner lacks. Ranks are doubled and centred to stay
whole numbers, and the missing key gets 0, so the sum of products needs no test for gaps.
"""

import numpy as np
from numba import int32, uint64

from tilewise.correlate.measures.keys import Sorted, load_keys, sort_keys, sweep
from tilewise.correlate.measures.vectors import Vectors
from tilewise.runtime.compiling import hot_loop, inlined, kernel, summing_loop
from tilewise.runtime.intrinsics import VECTOR, accumulate_vector

_PANEL_WIDTH = 2


def correlations(left: Vectors, right: Vectors, wanted: np.ndarray, threads: int) -> np.ndarray:
    x, y = load_keys(left, right)
    highest = max(x.highest, y.highest)
    values, _ = sweep(
        x, y, wanted, lambda keys: sort_keys(keys, highest), _compare, _PANEL_WIDTH, threads
    )
    return values


@kernel
def _compare(xs: Sorted, panel: Sorted, wanted: np.ndarray) -> np.ndarray:
    results = np.zeros((2, *wanted.shape))
    key_count = xs.ends.shape[1]
    dropped = np.empty(key_count + VECTOR, xs.ends.dtype)
    x_ranks, y_ranks = np.zeros(key_count, np.int32), np.zeros(key_count, np.int32)
    for i in range(wanted.shape[0]):
        x, x_gaps = xs.keys[i], xs.order[i, : xs.ends[i, 0]]
        for j in range(wanted.shape[1]):
            if wanted[i, j]:
                y, y_gaps = panel.keys[j], panel.order[j, : panel.ends[j, 0]]
                _count_dropped(x, y_gaps, dropped)
                count, xx = _rerank(xs.ends[i], dropped, x_ranks)
                _count_dropped(y, x_gaps, dropped)
                count, yy = _rerank(panel.ends[j], dropped, y_ranks)
                xy = _sum_of_products(x, x_ranks, y, y_ranks)
                results[0, i, j], results[1, i, j] = xy / (np.sqrt(xx) * np.sqrt(yy)), count
    return results


@inlined
def _count_dropped(keys: np.ndarray, gaps: np.ndarray, dropped: np.ndarray) -> None:
    """Count, for each key, the positions in `gaps` that hold it or a lower one."""
    dropped[:] = 0
    for position in gaps:
        dropped[keys[position]] += 1
    carry = 0
    for start in range(0, len(dropped) - VECTOR, VECTOR):
        carry = accumulate_vector(dropped, uint64(start), carry)


@summing_loop
def _rerank(ends: np.ndarray, dropped: np.ndarray, ranks: np.ndarray) -> tuple[int, float]:
    """Fill in each key's rank. Return how many values are left, and their ranks' sum of squares."""
    first, last = ends[0] - dropped[0], ends[-1] - dropped[len(ends) - 1]
    middle, squares = int32(first + last), 0.0
    for key in range(len(ends) - 1):
        start, stop = int32(ends[key] - dropped[key]), int32(ends[key + 1] - dropped[key + 1])
        rank = int32(start + stop - middle)
        ranks[key + 1] = rank
        squares += float(int32(stop - start)) * float(rank) * float(rank)
    return int32(last - first), squares


@hot_loop
def _sum_of_products(
    x: np.ndarray, x_ranks: np.ndarray, y: np.ndarray, y_ranks: np.ndarray
) -> float:
    total = 0.0
    step = max(2**62 // len(x) ** 2, 1)  # So many products fit in an integer, which adds faster.
    for start in range(0, len(x), step):
        xs, ys, subtotal = x[start : start + step], y[start : start + step], 0
        for k in range(len(xs)):
            subtotal += x_ranks[xs[k]] * y_ranks[ys[k]]
        total += subtotal
    return total

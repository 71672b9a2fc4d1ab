"""Kendall's walk for vectors with many ties: a run of equal x is first counted, and then inserted.

Pairs within a run are thus never scored. The counter holds y's keys, of which there are few when
ties are many, and neighbouring entries tell how many equal keys it has seen.
"""

from typing import Any

import numpy as np
from numba import int64, uint64

from tilewise.correlate.measures.counters import (
    LANES,
    Counters,
    clear,
    count_below,
    count_equal,
    in_lane,
    insert,
    interleave,
    new_counters,
    pairs_among,
    tau_b,
)
from tilewise.correlate.measures.keys import Sorted
from tilewise.runtime.compiling import hot_loop, kernel
from tilewise.runtime.intrinsics import VECTOR

# Where each tally starts in their one array, which has an entry per lane for each
_HALVES, _SEEN, _SEEN_BEFORE, _TIED_IN_X = range(0, 4 * LANES, LANES)


def compare(xs: Sorted, panel: Sorted, wanted: np.ndarray) -> np.ndarray:
    highest = _spread(panel.ends.shape[1] - 1)
    keys = panel.keys.astype(np.promote_types(panel.keys.dtype, np.min_scalar_type(highest)))
    counters = new_counters(highest, panel.keys.dtype)
    return _compare(xs, interleave(_spread(keys)), highest, wanted, counters)


def _spread(keys: Any) -> Any:
    """Renumber keys so that none is the last of its node, as `count_equal` needs."""
    return keys + keys // (VECTOR - 1)


@kernel
def _compare(
    xs: Sorted, keys: np.ndarray, highest: int, wanted: np.ndarray, counters: Counters
) -> np.ndarray:
    results = np.zeros((2, *wanted.shape))
    tallies = np.empty(4 * LANES, np.int64)
    for i in range(len(wanted)):
        if not wanted[i].any():
            continue
        clear(counters)
        tallies[:] = 0
        _walk(xs.order[i], xs.ends[i], keys, counters, tallies)
        for j in range(wanted.shape[1]):
            count, in_x, in_y = tallies[_SEEN + j], tallies[_TIED_IN_X + j], 0
            for node in range(0, highest + 1, VECTOR):
                for key in range(node, node + VECTOR - 1):
                    in_y += pairs_among(int64(count_equal(counters, j, uint64(key))))
            score = tallies[_HALVES + j] - (pairs_among(count) - in_x)
            results[0, i, j], results[1, i, j] = tau_b(score, count, in_x, in_y), count
    return results


@hot_loop
def _walk(
    order: np.ndarray, ends: np.ndarray, keys: np.ndarray, counters: Counters, tallies: np.ndarray
) -> None:
    """A pair that x does not tie counts two halves if concordant, and one if y ties it."""
    for run in range(1, len(ends)):
        start, stop = uint64(ends[run - 1]), uint64(ends[run])
        if start == len(order):
            break
        if run > 1:  # The lowest run, often all the zeros, finds the counters empty.
            for k in range(start, stop):
                for lane in range(LANES):
                    key = in_lane(keys, order[k], lane)
                    if key != 0:
                        below, equal = (
                            count_below(counters, lane, key),
                            count_equal(counters, lane, key),
                        )
                        tallies[_HALVES + lane] += int64(below + below + equal)
        for k in range(start, stop):
            for lane in range(LANES):
                key = in_lane(keys, order[k], lane)
                if key != 0:
                    insert(counters, lane, key)
                    tallies[_SEEN + lane] += 1
        for lane in range(LANES):
            seen = tallies[_SEEN + lane]
            tallies[_TIED_IN_X + lane] += pairs_among(seen - tallies[_SEEN_BEFORE + lane])
            tallies[_SEEN_BEFORE + lane] = seen

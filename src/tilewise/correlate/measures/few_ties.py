"""Kendall's walk for vectors with few ties: break the ties, count, and then mend the tied pairs.

With ties broken by position, each y has a *place* of its own. The bottom of the counter can then be
one bit per place, read by a population count, so that 65,536 places need only two more levels, and
four counters fit in the first-level cache.
"""

from typing import NamedTuple

import numpy as np
from numba import int64, uint64

from tilewise.correlate.measures.counters import (
    LANES,
    Counters,
    clear,
    count_below,
    in_lane,
    insert,
    interleave,
    new_counters,
    pairs_among,
    tau_b,
)
from tilewise.correlate.measures.keys import Sorted, sort_keys
from tilewise.runtime.compiling import hot_loop, inlined, kernel
from tilewise.runtime.intrinsics import count_ones

_ONE, _WORD_BITS, _WORD_MASK = np.uint64(1), np.uint64(6), np.uint64(63)


class Untied(NamedTuple):
    keys: np.ndarray
    order: np.ndarray
    gaps: np.ndarray  # The number of missing positions, which lead `order`
    ties: np.ndarray  # Pairs of tied positions, the earlier first
    tie_counts: np.ndarray


def prepare(keys: np.ndarray, highest: int, tied_pairs: int) -> Untied:
    return _list_ties(sort_keys(keys, highest), tied_pairs)


def compare(xs: Untied, panel: Untied, wanted: np.ndarray) -> np.ndarray:
    length, dtype = xs.keys.shape[1], xs.keys.dtype
    places = interleave(_places(panel))
    return _compare(xs, panel, places, wanted, new_counters(length // 64, dtype))


@kernel
def _list_ties(vectors: Sorted, most: int) -> Untied:
    keys, order, ends = vectors
    ties, counts = np.empty((len(keys), most, 2), keys.dtype), np.zeros(len(keys), np.int64)
    for v in range(len(keys) if most else 0):
        for key in range(1, ends.shape[1]):
            start, stop = int64(ends[v, key - 1]), int64(ends[v, key])
            for later in range(start + 1, stop):
                for earlier in range(start, later):
                    ties[v, counts[v], 0], ties[v, counts[v], 1] = (
                        order[v, earlier],
                        order[v, later],
                    )
                    counts[v] += 1
    return Untied(keys, order, ends[:, 0].copy(), ties, counts)


@kernel
def _places(vectors: Untied) -> np.ndarray:
    """Return each position's place in the order, from 1, or 0 where it is missing."""
    places = np.zeros_like(vectors.keys)
    for v in range(len(places)):
        for k in range(vectors.gaps[v], places.shape[1]):
            places[v, vectors.order[v, k]] = k + 1
    return places


@kernel
def _compare(
    xs: Untied, panel: Untied, places: np.ndarray, wanted: np.ndarray, counters: Counters
) -> np.ndarray:
    results = np.zeros((2, *wanted.shape))
    bits = np.empty((xs.keys.shape[1] // 64 + 1) * LANES, np.uint64)
    tallies = np.empty(2 * LANES, np.int64)
    for i in range(len(wanted)):
        if not wanted[i].any():
            continue
        clear(counters)
        bits[:], tallies[:] = 0, 0
        order = xs.order[i, xs.gaps[i] :]
        _walk(order, places, bits, counters, tallies)
        for j in range(wanted.shape[1]):
            concordant, count = tallies[j], len(order) - tallies[LANES + j]
            in_x, x_signs, in_both = _tied(xs.ties[i, : xs.tie_counts[i]], panel.keys[j])
            in_y, y_signs, in_both = _tied(panel.ties[j, : panel.tie_counts[j]], xs.keys[i])
            # A tied pair was scored by the other vector's sign, or as concordant if tied in both.
            score = 2 * concordant - pairs_among(count) - x_signs - y_signs - in_both
            results[0, i, j], results[1, i, j] = tau_b(score, count, in_x, in_y), count
    return results


@hot_loop
def _walk(
    order: np.ndarray, places: np.ndarray, bits: np.ndarray, counters: Counters, tallies: np.ndarray
) -> None:
    """Tally each lane's concordant pairs, and after those, each lane's gaps."""
    for position in order:
        for lane in range(LANES):
            place = in_lane(places, position, lane)
            if place == 0:
                tallies[LANES + lane] += 1
                continue
            word, bit = place >> _WORD_BITS, _ONE << (place & _WORD_MASK)
            at = word * uint64(LANES) + uint64(lane)
            within_word = count_ones(bits[at] & (bit - _ONE))
            bits[at] |= bit
            tallies[lane] += int64(within_word + count_below(counters, lane, word))
            insert(counters, lane, word)


@inlined
def _tied(ties: np.ndarray, other: np.ndarray) -> tuple[int, int, int]:
    """Go through one vector's tied pairs that the other has too. Return their number, the sum of
    the other's signs, and the number tied in both.
    """
    pairs = signs = in_both = 0
    for t in range(len(ties)):
        earlier, later = other[ties[t, 0]], other[ties[t, 1]]
        if earlier and later:
            pairs += 1
            signs += int64(later > earlier) - int64(later < earlier)
            in_both += later == earlier
    return pairs, signs, in_both

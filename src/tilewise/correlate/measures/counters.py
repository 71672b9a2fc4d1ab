"""Counting how many of the keys seen so far lie below a given one, in a few instructions.

A counter is a tree with 32 branches at each node. A node holds, for each branch, the number of keys
in the branches before it. A query adds up one entry per level. An insertion adds one to all later
entries of one node per level, which is a single vector addition of a row of `steps`. There is no
branch and no loop over bits, and three levels cover 32,768 keys.

The time goes with the number of instructions, so addresses are kept cheap. LANES counters share one
flat array, each laid out as a full tree from the top down (room that no key reaches is never
touched). The depth travels as the length of a tuple, which is known at compile time: loops over the
levels unroll, and their offsets become constants. Indices are unsigned, which spares numba's test
for negative ones.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64
from numpy.typing import DTypeLike

from tilewise.runtime.compiling import inlined
from tilewise.runtime.intrinsics import VECTOR, add_vector

LANES = 4  # Counters that are updated side by side

_BITS = VECTOR.bit_length() - 1
_CACHE_LINE = 64


class Counters(NamedTuple):
    counts: np.ndarray
    steps: np.ndarray
    used: tuple[int, ...]  # The entries that keys can reach in each level, from the bottom


def new_counters(highest: int, dtype: DTypeLike) -> Counters:
    """Make counters for keys up to `highest`, which must be cleared before use."""
    depth = max(-(-highest.bit_length() // _BITS), 2)  # Each depth is compiled, so skip depth 1.
    used = tuple((highest // VECTOR ** (height + 1) + 1) * VECTOR for height in range(depth))
    steps = _aligned(VECTOR * VECTOR, dtype)
    steps[:] = (np.arange(VECTOR)[:, None] < np.arange(VECTOR)).ravel()
    return Counters(_aligned(LANES * _entries.py_func(depth), dtype), steps, used)


def _aligned(size: int, dtype: DTypeLike) -> np.ndarray:
    """A vector that straddles two cache lines is much slower to store and load again."""
    room = np.empty(size + _CACHE_LINE, dtype)
    return room[-room.ctypes.data % _CACHE_LINE // room.itemsize :][:size]


@inlined
def _entries(depth: int) -> int:
    """Count the entries of a full tree: 32 + 32**2 + ..."""
    return ((1 << _BITS * depth) - 1) // (VECTOR - 1) * VECTOR


@inlined
def _level(counters: Counters, lane: int, height: int) -> np.uint64:
    depth = len(counters.used)
    return uint64(lane * _entries(depth) + _entries(depth - 1 - height))


@inlined
def clear(counters: Counters) -> None:
    for lane in range(LANES):
        for height, used in enumerate(counters.used):
            counters.counts[_level(counters, lane, height) :][:used] = 0


@inlined
def count_below(counters: Counters, lane: int, key: np.uint64) -> np.uint64:
    total = uint64(0)
    for height in range(len(counters.used)):
        total += counters.counts[_level(counters, lane, height) + (key >> uint64(_BITS * height))]
    return total


@inlined
def count_equal(counters: Counters, lane: int, key: np.uint64) -> np.uint64:
    """Count the keys equal to this one, which must not be the last of its node."""
    at = _level(counters, lane, 0) + key
    return uint64(counters.counts[at + uint64(1)] - counters.counts[at])


@inlined
def insert(counters: Counters, lane: int, key: np.uint64) -> None:
    for height in range(len(counters.used)):
        entry = key >> uint64(_BITS * height)
        node = uint64(0) if height == len(counters.used) - 1 else entry & ~uint64(VECTOR - 1)
        step = (entry - node) * uint64(VECTOR)
        add_vector(counters.counts, _level(counters, lane, height) + node, counters.steps, step)


def interleave(vectors: np.ndarray) -> np.ndarray:
    """Lay up to LANES vectors out by position, so that one load serves all. Spare lanes are 0."""
    panel = np.zeros((vectors.shape[1], LANES), vectors.dtype)
    for lane, vector in enumerate(vectors):
        panel[:, lane] = vector
    return panel.ravel()


@inlined
def in_lane(panel: np.ndarray, position: int, lane: int) -> np.uint64:
    return uint64(panel[uint64(position) * uint64(LANES) + uint64(lane)])


@inlined
def pairs_among(count: int) -> int:
    return count * (count - 1) >> 1


@inlined
def tau_b(score: int, count: int, tied_in_x: int, tied_in_y: int) -> float:
    """`score` is concordant less discordant pairs. A constant vector gives 0 / 0."""
    pairs = pairs_among(count)
    return float(score / np.sqrt(float(pairs - tied_in_x) * float(pairs - tied_in_y)))

"""Ranks as small integers, and the loop over a tile that Kendall and exact Spearman share.

A vector's *keys* number its distinct values 1, 2, ... from the lowest, and are 0 where it has none.
Keys are sorted by counting, in linear time, so nothing after the ranking step compares values.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self, TypeVar

import numpy as np

from tilewise.correlate.measures.vectors import Vectors
from tilewise.runtime.compiling import kernel
from tilewise.runtime.progress import Progress
from tilewise.runtime.threads import ordered_map, slices

_SHARED_VALUES = 1 << 24

Prepared = TypeVar("Prepared")


@dataclass(frozen=True)
class Keys:
    vectors: np.ndarray  # One in each row, of the narrowest type that can count the positions
    highest: int
    tied_pairs: int  # In the vector that has most

    @classmethod
    def of(cls, ranks: Vectors) -> Self:
        dtype = np.uint16 if ranks.length < 1 << 16 else np.uint32
        # A mean rank lies among the places of its own ties, so its floor is theirs alone.
        vectors = ranks.vectors(dtype=dtype, convert=lambda rows: np.fmax(rows, 0))
        return cls(vectors, *_renumber(vectors))

    @property
    def share_present(self) -> float:
        return float(np.count_nonzero(self.vectors) / self.vectors.size)


class Sorted(NamedTuple):
    """These vectors have their positions in order of key: gaps first, and ties by position."""

    keys: np.ndarray
    order: np.ndarray
    ends: np.ndarray  # Where each key's run stops in `order`


@kernel
def _renumber(vectors: np.ndarray) -> tuple[int, int]:
    table = np.empty(vectors.shape[1] + 1, np.int64)
    highest = most_pairs = 0
    for vector in vectors:
        table[:] = 0
        for rank in vector:
            table[rank] += 1
        table[0] = key = pairs = 0
        for rank in range(1, len(table)):
            size = table[rank]
            key += size > 0
            pairs += size * (size - 1) // 2
            table[rank] = key
        for i in range(len(vector)):
            vector[i] = table[vector[i]]
        highest, most_pairs = max(highest, key), max(most_pairs, pairs)
    return highest, most_pairs


@kernel
def sort_keys(keys: np.ndarray, highest: int) -> Sorted:
    order, ends = np.empty_like(keys), np.zeros((len(keys), highest + 1), keys.dtype)
    for v in range(len(keys)):
        vector, cursor = keys[v], ends[v]
        for key in vector:
            cursor[key] += 1
        start = 0
        for key in range(highest + 1):
            cursor[key], start = start, start + cursor[key]
        for position in range(len(vector)):
            order[v, cursor[vector[position]]] = position
            cursor[vector[position]] += 1
    return Sorted(keys, order, ends)


def sweep(
    left: Keys,
    right: Keys,
    wanted: np.ndarray,
    prepare: Callable[[np.ndarray], Prepared],
    compare: Callable[[Prepared, Prepared, np.ndarray], np.ndarray],
    panel_width: int,
    threads: int,
) -> np.ndarray:
    """Return the value and the overlap of each `wanted` pair, stacked.

    Many left vectors are prepared once and shared by the threads. Each thread takes a *panel* of
    right vectors, small enough to stay in its cache, and compares all of those with it.
    """
    wanted = np.triu(wanted) if left is right else wanted
    results = np.zeros((2, *wanted.shape))
    progress = Progress("comparing", int(wanted.sum()))

    def run(xs: Prepared, rows: slice, columns: slice) -> int:
        chosen = wanted[rows, columns].copy()
        if chosen.any():
            results[:, rows, columns] = compare(xs, prepare(right.vectors[columns]), chosen)
        return int(chosen.sum())

    panels = slices(len(right.vectors), panel_width)
    for rows in slices(len(left.vectors), _SHARED_VALUES // left.vectors.shape[1]):
        for pairs in ordered_map(partial(run, prepare(left.vectors[rows]), rows), panels, threads):
            progress.advance(pairs)
    return results


def load_keys(left: Vectors, right: Vectors) -> tuple[Keys, Keys]:
    keys = Keys.of(left)
    return keys, keys if left == right else Keys.of(right)

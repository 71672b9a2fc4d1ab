"""Which pairs of a panel could still be among the strongest.

Each vector has a sorted list of the k highest absolute values that it has met, and a threshold
under the lowest of them. If every value is within e of the exact one, k pairs are truly at least
that lowest less e, and a pair under the lowest less 2e is truly weaker than them all. So the
threshold is there, and a pair passes if it reaches that of either end. Thresholds only rise, and
what is finally chosen from the exact values does not depend on the order of the panels.
"""

from typing import NamedTuple, Self

import numpy as np
from numba import uint64

from tilewise.correlate.network.edges import Edges
from tilewise.correlate.network.selection import Selection
from tilewise.runtime.compiling import inlined, kernel
from tilewise.runtime.intrinsics import load_word, trailing_zeros

_PADDING = 32  # A list of a multiple of this many leaves its vectorised loop no remainder.


class Thresholds(NamedTuple):
    leaders: np.ndarray  # Ascending, and closed by infinity
    levels: np.ndarray
    k: int  # 0 if every pair above the level is kept
    slack: np.float32

    @classmethod
    def of(cls, selection: Selection, vectors: int, error: float) -> Self:
        k = min(selection.top_k or 0, vectors)
        leaders = np.full((vectors, -(-k // _PADDING) * _PADDING + 1), -1, np.float32)
        leaders[:, -1] = np.inf
        levels = np.full(vectors, (selection.min_abs or 0) - error, np.float32)
        return cls(leaders, levels, k, np.float32(2 * error))

    def select(self, edges: Edges) -> Edges:
        """Keep the edges that still reach the threshold of either end."""
        levels = np.minimum(self.levels[edges.first], self.levels[edges.second])
        return edges[np.abs(edges.value) >= levels]


@kernel
def passing(
    thresholds: Thresholds, values: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """Raise the thresholds of two panels, and return the rows and columns of what reaches them.

    Few do, so a row is first flagged by vector instructions, and the flags are read eight at once.
    """
    width, count = len(columns), 0
    places = np.empty((values.size, 2), np.int32)
    flags = np.zeros(width + 8, np.uint8)
    row_levels, column_levels = thresholds.levels[rows], thresholds.levels[columns]
    for i in range(len(rows)):
        row, level = values[i], row_levels[i]
        for j in range(width):
            flags[j] = (abs(row[j]) >= level) | (abs(row[j]) >= column_levels[j])
        flagged = count
        for start in range(0, width, 8):
            word = load_word(flags, uint64(start))
            while word:
                places[count, 0], places[count, 1] = i, start + (trailing_zeros(word) >> uint64(3))
                count += 1
                word &= word - uint64(1)
        for j in places[flagged : count if thresholds.k else 0, 1]:
            size = abs(row[j])
            if size >= level:
                level = _enter(thresholds, rows[i], size)
            if size >= column_levels[j]:
                column_levels[j] = _enter(thresholds, columns[j], size)
    row_levels, column_levels, kept = thresholds.levels[rows], thresholds.levels[columns], 0
    for place in range(count):
        i, j = places[place, 0], places[place, 1]
        places[kept, 0], places[kept, 1] = i, j
        kept += abs(values[i, j]) >= min(row_levels[i], column_levels[j])
    return places[:kept].T.copy()


@inlined
def _enter(thresholds: Thresholds, vector: int, size: np.float32) -> np.float32:
    """Put `size` in its place and drop the lowest, without a branch. Return the new level."""
    leaders = thresholds.leaders[vector]
    for place in range(len(leaders) - 1):
        own, above = leaders[place], leaders[place + 1]
        lower = size if size < above else above
        leaders[place] = own if own > lower else lower
    thresholds.levels[vector] = max(
        thresholds.levels[vector], leaders[len(leaders) - 1 - thresholds.k] - thresholds.slack
    )
    return np.float32(thresholds.levels[vector])

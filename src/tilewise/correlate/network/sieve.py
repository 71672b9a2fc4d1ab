"""Which pairs of a panel could still be among the strongest.

Each vector has a sorted list of the k highest absolute values that it has met, and a *bar* under
the lowest of them. If every value is within e of the exact one, k pairs are truly at least that
lowest less e, and a pair under the lowest less 2e is truly weaker than them all. So the bar is
there, and a pair passes if it reaches the bar of either end. Bars only rise, and what is finally
chosen from the exact values does not depend on the order of the panels.
"""

from typing import NamedTuple, Self

import numpy as np
from numba import uint64

from tilewise.compiled import inlined, kernel
from tilewise.correlate.network.edges import Edges
from tilewise.correlate.network.selection import Selection
from tilewise.intrinsics import load_word, trailing_zeros

_PADDING = 32  # A list of a multiple of this many leaves its vectorised loop no remainder.


class Sieve(NamedTuple):
    leaders: np.ndarray  # Ascending, and closed by infinity
    bars: np.ndarray
    k: int  # 0 if every pair above the bar is kept
    slack: np.float32

    @classmethod
    def of(cls, selection: Selection, vectors: int, error: float) -> Self:
        k = min(selection.top_k or 0, vectors)
        leaders = np.full((vectors, -(-k // _PADDING) * _PADDING + 1), -1, np.float32)
        leaders[:, -1] = np.inf
        bars = np.full(vectors, (selection.min_abs or 0) - error, np.float32)
        return cls(leaders, bars, k, np.float32(2 * error))

    def sift(self, edges: Edges) -> Edges:
        """Those that the bars have not passed since."""
        bars = np.minimum(self.bars[edges.first], self.bars[edges.second])
        return edges[np.abs(edges.value) >= bars]


@kernel
def passing(sieve: Sieve, values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Raise the bars of a panel's vectors, and give the rows and columns of what reaches them.

    Few do, so a row is first flagged by vector instructions, and the flags are read eight at once.
    """
    width, count = len(columns), 0
    places = np.empty((values.size, 2), np.int32)
    flags = np.zeros(width + 8, np.uint8)
    row_bars, column_bars = sieve.bars[rows], sieve.bars[columns]
    for i in range(len(rows)):
        row, bar = values[i], row_bars[i]
        for j in range(width):
            flags[j] = (abs(row[j]) >= bar) | (abs(row[j]) >= column_bars[j])
        flagged = count
        for start in range(0, width, 8):
            word = load_word(flags, uint64(start))
            while word:
                places[count, 0], places[count, 1] = i, start + (trailing_zeros(word) >> uint64(3))
                count += 1
                word &= word - uint64(1)
        for j in places[flagged : count if sieve.k else 0, 1]:
            size = abs(row[j])
            if size >= bar:
                bar = _enter(sieve, rows[i], size)
            if size >= column_bars[j]:
                column_bars[j] = _enter(sieve, columns[j], size)
    row_bars, column_bars, kept = sieve.bars[rows], sieve.bars[columns], 0
    for place in range(count):
        i, j = places[place, 0], places[place, 1]
        places[kept, 0], places[kept, 1] = i, j
        kept += abs(values[i, j]) >= min(row_bars[i], column_bars[j])
    return places[:kept].T.copy()


@inlined
def _enter(sieve: Sieve, vector: int, size: np.float32) -> np.float32:
    """Put `size` in its place and drop the lowest, without a branch. Gives the new bar."""
    leaders = sieve.leaders[vector]
    for place in range(len(leaders) - 1):
        own, above = leaders[place], leaders[place + 1]
        lower = size if size < above else above
        leaders[place] = own if own > lower else lower
    sieve.bars[vector] = max(sieve.bars[vector], leaders[len(leaders) - 1 - sieve.k] - sieve.slack)
    return np.float32(sieve.bars[vector])

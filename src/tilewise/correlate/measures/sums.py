"""The sums behind Pearson and Euclidean, over the positions that each pair has in common.

The blocks stream through a *slab* of rows at a time, so memory does not grow with their length.
Values are shifted towards zero first, by values taken from the data: that avoids cancellation, and
keeps counts and ranks exact, so that equal distances come out equal in any layout of blocks.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import DTypeLike

from tilewise.correlate.measures.vectors import Vectors
from tilewise.runtime.progress import Progress
from tilewise.runtime.threads import sharing_cores

SLAB_ROWS = 2048

# A difference of sums that keeps less than this share of them may be wrong by more than 1e-13.
CANCELLATION = 2.0**-8

# Below this share of missing values, and above this much work, it pays to visit the gaps.
_SPARSE_SHARE, _SPARSE_WORK = 0.15, 1e8

_SINGLE_RANGE = 1e25

# Up to so many pairs, shifting a slab takes about as long as multiplying it. So each thread then
# takes slabs of its own. Beyond, the threads are those of BLAS, and one slab is in memory.
_NARROW_PAIRS = 1 << 20

# A slab's products and, for each block, its own sums and those that it loses to the other's gaps
_Totals = tuple[np.ndarray, list[tuple[np.ndarray, np.ndarray | None]]]

# Takes a slab of the left block, and gives what to subtract from each block's
Shifts = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Side:
    """The sums for the vectors of one block have a row per vector and a column per partner."""

    total: np.ndarray
    squares: np.ndarray
    own_count: np.ndarray  # These two are over all of a vector's values, whatever its partner has.
    own_squares: np.ndarray

    @property
    def T(self) -> "Side":  # noqa: N802
        return Side(self.total.T, self.squares.T, self.own_count.T, self.own_squares.T)


@dataclass(frozen=True)
class Sums:
    """Every array broadcasts to a row for each left vector and a column for each right one."""

    count: np.ndarray
    products: np.ndarray
    x: Side
    y: Side
    has_gaps: bool


def middle_value(values: np.ndarray, axis: int) -> np.ndarray:
    """Return a middle value of those present, or 0, keeping the dimensions."""
    middle = np.count_nonzero(values == values, axis=axis, keepdims=True) // 2
    return np.nan_to_num(np.take_along_axis(np.sort(values, axis), middle, axis))


def pair_sums(left: Vectors, right: Vectors, shifts: Shifts, threads: int, single: bool) -> Sums:
    """With `single`, a slab is narrowed once it is shifted, and only the slabs' sums are added in
    double precision. Values that are out of that range, or constant, get double throughout."""
    if single:
        sums = _sums(left, right, shifts, threads, np.float32)
        squares = np.append(sums.x.own_squares, sums.y.own_squares)
        if ((squares > 1 / _SINGLE_RANGE) & (squares < _SINGLE_RANGE)).all():
            return sums
    return _sums(left, right, shifts, threads, np.float64)


def _sums(left: Vectors, right: Vectors, shifts: Shifts, threads: int, dtype: DTypeLike) -> Sums:
    """Add up the slabs' sums in order, so that the number of threads changes no result."""

    @np.errstate(all="ignore")  # Single precision may overflow, which the caller sees.
    def of_slab(rows: tuple[np.ndarray, ...]) -> _Totals:
        slabs = [_Slab(*side, dtype) for side in zip(rows, shifts(rows[0]), strict=False)]
        x, y = slabs[0], slabs[-1]
        sides = [(x.own, x.lost_to(y))] + ([] if y is x else [(y.own, y.lost_to(x))])
        return x.values.T @ y.values, sides

    blocks = [left] if left == right else [left, right]
    rows = zip(*(block.iter_rows(SLAB_ROWS) for block in blocks), strict=True)
    is_narrow = left.width * right.width <= _NARROW_PAIRS and left.length > SLAB_ROWS
    products: np.ndarray | None = None
    own = [np.zeros((3, block.width)) for block in blocks]
    lost: list[np.ndarray | None] = [None for _ in blocks]
    progress = Progress("multiplying", ceil(left.length / SLAB_ROWS))
    with sharing_cores(threads if is_narrow else 1) as threaded_map:
        for more, sides in threaded_map(of_slab, rows):
            products = _added(products, more)
            for i, (more_own, more_lost) in enumerate(sides):
                own[i] += more_own
                lost[i] = lost[i] if more_lost is None else _added(lost[i], more_lost)
            progress.advance(1)
    assert products is not None
    (count, x), (_, y) = _side(own[0], lost[0]), _side(own[-1], lost[-1])
    return Sums(count, products, x, y.T, any(sums is not None for sums in lost))


def _added(total: np.ndarray | None, more: np.ndarray) -> np.ndarray:
    return more.astype(np.float64, copy=False) if total is None else np.add(total, more, out=total)


def _side(own: np.ndarray, lost: np.ndarray | None) -> tuple[np.ndarray, Side]:
    own = own[:, :, None]
    count, total, squares = own if lost is None else own - lost.transpose(0, 2, 1)
    return count, Side(total, squares, own[0], own[2])


class _Slab:
    """Some rows of a block are shifted, with 0 for a missing value."""

    def __init__(self, rows: np.ndarray, shift: np.ndarray, dtype: DTypeLike) -> None:
        self.values = np.subtract(rows, shift, out=np.empty_like(rows, dtype), dtype=np.float64)
        self.gaps: np.ndarray | None = None
        count, total = np.full(rows.shape[1], len(rows)), self.values.sum(axis=0)
        if np.isnan(total).any():
            self.gaps = np.isnan(self.values)
            self.values[self.gaps] = 0
            count, total = count - self.gaps.sum(axis=0), self.values.sum(axis=0)
        self.own = np.array([count, total, np.einsum("ij,ij->j", self.values, self.values)])

    def lost_to(self, partner: "_Slab") -> np.ndarray | None:
        """Return the counts, totals and squares that fall in the gaps of each partner, if any."""
        if partner.gaps is None:
            return None
        present = np.ones(self.values.shape, bool) if self.gaps is None else ~self.gaps
        lost = np.zeros((3, partner.gaps.shape[1], self.values.shape[1]))
        is_sparse = np.count_nonzero(partner.gaps) < _SPARSE_SHARE * partner.gaps.size
        if is_sparse and self.values.size * partner.gaps.shape[1] > _SPARSE_WORK:
            from tilewise.correlate.measures.gaps import add_rows  # Loading numba takes 0.2 s.

            by_rows = map(np.ascontiguousarray, (self.values, present))
            add_rows(*by_rows, *np.nonzero(partner.gaps.T), lost)
        else:
            gaps = partner.gaps.T.astype(self.values.dtype)
            for sums, values in zip(lost, (present, self.values, self.values**2), strict=True):
                np.matmul(gaps, values, out=sums)
        return lost

"""The sums behind Pearson and Euclidean, over the positions that each pair has in common.

The blocks stream through in slabs, so memory does not grow with their length. Values are shifted
towards zero first, by values taken from the data: that avoids cancellation, and keeps counts and
ranks exact, so that equal distances come out equal in any layout of blocks.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from tilewise.correlate.measures.vectors import Vectors
from tilewise.progress import Progress

SLAB_ROWS = 2048

# A difference of sums that keeps less than this share of them may be wrong by more than 1e-13.
CANCELLATION = 2.0**-8

# Below this share of missing values, and above this much work, it pays to visit the gaps.
_SPARSE_SHARE, _SPARSE_WORK = 0.15, 1e8

_SINGLE_RANGE = 1e25

# Takes a slab of the left block, and gives what to subtract from each block's
Shifts = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Side:
    """Sums for the vectors of one block, with a row per vector and a column per partner."""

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
    """A middle value of those present, or 0, keeping the dimensions."""
    middle = np.count_nonzero(values == values, axis=axis, keepdims=True) // 2
    return np.nan_to_num(np.take_along_axis(np.sort(values, axis), middle, axis))


def pair_sums(left: Vectors, right: Vectors, shifts: Shifts, single: bool) -> Sums:
    """With `single`, a slab is narrowed once it is shifted, and only the slabs' sums are added in
    double precision. Values that are out of that range, or constant, get double throughout."""
    if single:
        with np.errstate(all="ignore"):
            sums = _sums(left, right, shifts, np.float32)
        squares = np.append(sums.x.own_squares, sums.y.own_squares)
        if ((squares > 1 / _SINGLE_RANGE) & (squares < _SINGLE_RANGE)).all():
            return sums
    return _sums(left, right, shifts, np.float64)


def _sums(left: Vectors, right: Vectors, shifts: Shifts, dtype: DTypeLike) -> Sums:
    x = _Accumulator(left, right.width, dtype)
    y = x if left == right else _Accumulator(right, left.width, dtype)
    products = np.zeros((left.width, right.width))
    partial = np.empty_like(products, dtype)
    progress = Progress("multiplying", left.length)
    right_slabs = right.slabs(SLAB_ROWS)
    for slab in left.slabs(SLAB_ROWS):
        x_shift, y_shift = shifts(slab)
        x.take(slab, x_shift)
        if y is not x:
            y.take(next(right_slabs), y_shift)
            y.discount(x)
        x.discount(y)
        products += np.matmul(x.slab.T, y.slab, out=partial)
        progress.advance(len(slab))
    count, x_side = x.finish()
    return Sums(count, products, x_side, y.finish()[1].T, x.lost is not None or y.lost is not None)


class _Accumulator:
    """One block's count, total and squares, less what falls in the gaps of each partner."""

    def __init__(self, block: Vectors, partners: int, dtype: DTypeLike) -> None:
        self.room = np.empty((min(SLAB_ROWS, block.length), block.width), dtype)
        self.slab = self.room  # Shifted, with 0 for missing
        self.gaps: np.ndarray | None = None
        self.own = np.zeros((3, block.width))
        self.partners = partners
        self.lost: np.ndarray | None = None

    def take(self, values: np.ndarray, shift: np.ndarray) -> None:
        self.slab = np.subtract(values, shift, out=self.room[: len(values)], dtype=np.float64)
        self.gaps = None
        total = self.slab.sum(axis=0)
        if np.isnan(total).any():
            self.gaps = np.isnan(self.slab)
            self.slab[self.gaps] = 0
            total = self.slab.sum(axis=0)
            self.own[0] -= self.gaps.sum(axis=0)
        self.own[0] += len(values)
        self.own[1] += total
        self.own[2] += np.einsum("ij,ij->j", self.slab, self.slab)

    def discount(self, partner: "_Accumulator") -> None:
        if partner.gaps is None:
            return
        if self.lost is None:
            self.lost = np.zeros((3, self.partners, self.slab.shape[1]))
        present = np.ones(self.slab.shape, bool) if self.gaps is None else ~self.gaps
        work = self.slab.size * self.partners
        if (
            work > _SPARSE_WORK
            and np.count_nonzero(partner.gaps) < _SPARSE_SHARE * partner.gaps.size
        ):
            from tilewise.correlate.measures.gaps import add_rows  # Loading numba takes 0.3 s.

            add_rows(self.slab, present, *np.nonzero(partner.gaps.T), self.lost)
        else:
            gaps = partner.gaps.T.astype(self.slab.dtype)
            for lost, values in zip(self.lost, (present, self.slab, self.slab**2), strict=True):
                lost += gaps @ values

    def finish(self) -> tuple[np.ndarray, Side]:
        own = self.own[:, :, None]
        count, total, squares = own if self.lost is None else own - self.lost.transpose(0, 2, 1)
        return count, Side(total, squares, own[0], own[2])

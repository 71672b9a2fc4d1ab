"""The part of a matrix that is held in memory: the features that may tell samples apart, for at
most a thousand samples. Those are the *landmarks*, and any others are placed among them later.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tilewise.correlate.arithmetic import highest, ratio
from tilewise.correlate.measures.vectors import Rows
from tilewise.correlate.prepare.submatrix import CACHED_VALUES

MAX_LANDMARKS = 1000
FEWEST_TO_CENTRE = 20  # With fewer features, a sample's overall level may be all that marks it.

_CANDIDATES = 4000  # By each of two rankings
_FLOOR_QUANTILE = 0.75
_FAR = 1e4  # No value is further out, so that products of products fit single precision.


@dataclass(frozen=True)
class Candidates:
    """Values are given about each feature's mean, in units of a variable feature's spread."""

    rows: np.ndarray  # In the whole matrix
    means: np.ndarray
    unit: float
    # The level below which a value is more noise than expression, on the same scale as the values.
    # It is None where all features have much the same level, as ratios do.
    floors: np.ndarray | None

    @classmethod
    def of(cls, blocks: Sequence[Rows]) -> Self:
        means, variances = _feature_moments(blocks)
        rows = highest(variances, _CANDIDATES)
        unit = float(np.sqrt(np.median(variances[rows[:300]]))) if len(rows) else 1.0
        varying = variances > 0
        if len(rows) < FEWEST_TO_CENTRE or means[varying].var() < variances[varying].mean() / 2:
            return cls(np.sort(rows), means[np.sort(rows)], unit, None)
        floors = np.clip((np.quantile(means[varying], _FLOOR_QUANTILE) - means) / unit, -_FAR, _FAR)
        showing = (1 + np.tanh((np.sqrt(variances) / unit - floors) / 2)) / 2  # Of a change
        rows = np.union1d(rows, highest(variances * showing**2, _CANDIDATES))
        return cls(rows, means[rows], unit, floors[rows, None].astype(np.float32))

    def read(self, block: Rows, samples: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return features by samples, in which NaN is missing."""
        values = np.empty((len(self.rows), np.arange(block.width)[samples].size), np.float32)
        for place, rows in _placed_rows(block):
            own = slice(*np.searchsorted(self.rows, [place.start, place.stop]))
            chosen = rows[self.rows[own] - place.start][:, samples]
            values[own] = np.clip((chosen - self.means[own, None]) / self.unit, -_FAR, _FAR)
        return values

    def landmarks(self, blocks: Sequence[Rows]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Choose the landmarks, and return their numbers and their values. Last is each sample's
        squared distance from the centre.

        They are in the order of that distance, so that the order in which samples were given
        has no effect on anything that follows.
        """
        edges = np.cumsum([0, *(block.width for block in blocks)])
        if edges[-1] <= MAX_LANDMARKS:
            values = np.hstack([self.read(block) for block in blocks])
            order = np.argsort(lengths := _squared_lengths(values), kind="stable")
            return order, values[:, order], lengths
        lengths = np.concatenate([_squared_lengths(self.read(block)) for block in blocks])
        evenly = np.linspace(0, len(lengths) - 1, MAX_LANDMARKS).round().astype(int)
        order = np.argsort(lengths, kind="stable")[evenly]
        values = np.empty((len(self.rows), len(order)), np.float32)
        for block, start, stop in zip(blocks, edges, edges[1:], strict=False):
            own = (start <= order) & (order < stop)
            values[:, own] = self.read(block, order[own] - start)
        return order, values, lengths


def _placed_rows(block: Rows) -> Iterator[tuple[slice, np.ndarray]]:
    start = 0
    for rows in block.iter_rows(max(CACHED_VALUES // block.width, 1)):
        yield slice(start, start := start + len(rows)), rows


def _feature_moments(blocks: Sequence[Rows]) -> tuple[np.ndarray, np.ndarray]:
    """Return each feature's mean, and its variance as if its missing values were that mean."""
    (counts, sums, squares), shifts = np.zeros((3, blocks[0].length)), np.zeros(blocks[0].length)
    for block in blocks:
        for place, rows in _placed_rows(block):
            # Sums about a value of the feature's own lose no digits to a large mean.
            if (unseen := counts[place] == 0).any():
                shifts[place][unseen] = np.nan_to_num(np.fmax.reduce(rows, axis=1))[unseen]
            centred = rows - shifts[place, None]
            counts[place] += block.width
            if (gaps := np.isnan(centred)).any():
                centred[gaps] = 0
                counts[place] -= gaps.sum(axis=1)
            sums[place] += centred.sum(axis=1)
            squares[place] += np.einsum("ij,ij->i", centred, centred)
    offsets = np.nan_to_num(ratio(sums, counts))
    samples = sum(block.width for block in blocks)
    return shifts + offsets, np.maximum(squares - sums * offsets, 0) / samples


def _squared_lengths(values: np.ndarray) -> np.ndarray:
    return np.asarray(np.nansum(np.square(values), axis=0, dtype=np.float64))

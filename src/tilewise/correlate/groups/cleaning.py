"""What is mended before samples are compared: wild values, missing ones, and technical trends.

In a shallow library or a dim array, the faint features all read too high or too low. Samples of
like depth would then be a group. So each sample loses its own trend against the features' levels.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tilewise.correlate.groups.candidates import FEWEST_TO_CENTRE
from tilewise.correlate.groups.evidence import FEWEST

_MARGIN = 4  # In units of a variable feature's spread
_MOST_KNOTS, _FEATURES_PER_KNOT = 8, 100


@dataclass(frozen=True)
class Cleaning:
    """It is learnt from the landmarks, and has a row for each candidate feature."""

    lows: np.ndarray
    highs: np.ndarray
    means: np.ndarray
    trends: np.ndarray  # Every trend is a weighted sum of these columns.

    @classmethod
    def of(cls, landmarks: np.ndarray, floors: np.ndarray | None) -> Self:
        """A value is wild if it lies far beyond what the smallest group could reach."""
        ordered, present = np.sort(landmarks, axis=1), (~np.isnan(landmarks)).sum(1, keepdims=True)
        wild = np.clip((present - 1) // 2, 0, FEWEST - 1)
        lows = np.take_along_axis(ordered, wild, axis=1) - _MARGIN
        highs = np.take_along_axis(ordered, present - 1 - wild, axis=1) + _MARGIN
        sums = np.nansum(np.clip(ordered, lows, highs, out=ordered), axis=1, keepdims=True)
        levels = np.zeros(len(landmarks)) if floors is None else -floors[:, 0]
        return cls(lows, highs, (sums / np.maximum(present, 1)).astype(np.float32), _tents(levels))

    def apply(self, candidates: np.ndarray) -> np.ndarray:
        """Draw in wild values, take away each sample's trend by least squares, and put each missing
        value at its feature's mean."""
        values, trends = np.clip(candidates, self.lows, self.highs), self.trends
        values -= self.means
        values[gaps := np.isnan(values)] = 0
        if len(values) >= FEWEST_TO_CENTRE:
            knots = trends.shape[1]
            pairs = (trends[:, :, None] * trends[:, None]).reshape(len(trends), -1)
            lacking = gaps.T @ pairs if gaps.any() else 0
            normal = (pairs.sum(axis=0) - lacking).reshape(-1, knots, knots) + 1e-3 * np.eye(knots)
            weights = np.linalg.solve(normal, (values.T @ trends)[..., None]).astype(np.float32)
            values -= trends @ weights[..., 0].T
            values[gaps] = 0
        return values


def _tents(levels: np.ndarray) -> np.ndarray:
    """Return the basis of the broken lines that bend at some quantiles of the levels."""
    count = np.clip(len(levels) // _FEATURES_PER_KNOT, 1, _MOST_KNOTS)
    knots = np.unique(np.quantile(levels, np.linspace(0, 1, count)))
    return np.array([np.interp(levels, knots, peak) for peak in np.eye(len(knots))], np.float32).T

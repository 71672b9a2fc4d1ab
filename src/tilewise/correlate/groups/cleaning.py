"""What is mended before samples are compared: wild values, missing ones, and overall levels."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tilewise.correlate.groups.candidates import FEWEST_TO_CENTRE
from tilewise.correlate.groups.evidence import FEWEST

_MARGIN = 4  # In units of a variable feature's spread


@dataclass(frozen=True)
class Cleaning:
    """It is learnt from the landmarks, and has a row for each candidate feature."""

    lows: np.ndarray
    highs: np.ndarray
    means: np.ndarray

    @classmethod
    def of(cls, landmarks: np.ndarray) -> Self:
        """A value is wild if it lies far beyond what the smallest group could reach."""
        ordered, present = np.sort(landmarks, axis=1), (~np.isnan(landmarks)).sum(1, keepdims=True)
        wild = np.clip((present - 1) // 2, 0, FEWEST - 1)
        lows = np.take_along_axis(ordered, wild, axis=1) - _MARGIN
        highs = np.take_along_axis(ordered, present - 1 - wild, axis=1) + _MARGIN
        sums = np.nansum(np.clip(ordered, lows, highs, out=ordered), axis=1, keepdims=True)
        return cls(lows, highs, (sums / np.maximum(present, 1)).astype(np.float32))

    def apply(self, candidates: np.ndarray) -> np.ndarray:
        """Draw in wild values, take away each sample's overall level, and put each missing value at
        its feature's mean."""
        values = np.clip(candidates, self.lows, self.highs)
        values -= self.means
        values[gaps := np.isnan(values)] = 0
        if len(values) >= FEWEST_TO_CENTRE:
            values -= values.sum(axis=0) / np.maximum(len(values) - gaps.sum(axis=0), 1)
            values[gaps] = 0
        return values

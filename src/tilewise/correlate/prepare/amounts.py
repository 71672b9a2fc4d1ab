"""How large a study's values are as they were read, which is noted in passing."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from tilewise.correlate.prepare.kinds import SMALL


@dataclass
class Amounts:
    """Each list has arrays that, end to end, have a figure for each sample."""

    highs: list[np.ndarray] = field(default_factory=list)
    totals: list[np.ndarray] = field(default_factory=list)

    @classmethod
    def of(cls, rows: np.ndarray, samples_in: str) -> Self:
        axis = int(samples_in == "rows")
        totals = rows.sum(axis=axis)
        totals = np.nansum(rows, axis=axis) if np.isnan(totals).any() else totals
        return cls([np.fmax.reduce(rows, axis=axis, initial=-np.inf)], [totals])

    def extend(self, later: Self, samples_in: str) -> None:
        """Add the rows that follow in the file."""
        self.highs += later.highs
        self.totals += later.totals
        if samples_in == "columns" and self.totals:
            self.highs, self.totals = [np.max(self.highs, axis=0)], [np.sum(self.totals, axis=0)]

    def among(self, samples: np.ndarray) -> "Amounts":
        return Amounts(
            [np.concatenate(self.highs)[samples]], [np.concatenate(self.totals)[samples]]
        )

    @property
    def largest(self) -> float:
        return max((float(highs.max()) for highs in self.highs), default=-np.inf)

    @property
    def library_sizes(self) -> np.ndarray:
        """Return each sample's total, or NaN where the values are logs or the like."""
        totals = np.concatenate(self.totals)
        return np.where((self.largest > SMALL) & (totals > 0).all(), totals, np.nan)

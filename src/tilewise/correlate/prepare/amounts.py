"""How large a study's values are as they were read, which is noted in passing."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from tilewise.correlate.prepare.kinds import SMALL


@dataclass
class Amounts:
    largest: float = -np.inf
    totals: list[np.ndarray] = field(default_factory=list)  # Of the samples, end to end

    @classmethod
    def of(cls, rows: np.ndarray, samples_in: str) -> Self:
        axis = int(samples_in == "rows")
        totals = rows.sum(axis=axis)
        totals = np.nansum(rows, axis=axis) if np.isnan(totals).any() else totals
        return cls(float(np.fmax.reduce(rows, axis=None, initial=-np.inf)), [totals])

    def extend(self, later: Self, samples_in: str) -> None:
        """Add the rows that follow in the file."""
        self.largest = max(self.largest, later.largest)
        self.totals += later.totals
        if samples_in == "columns" and self.totals:
            self.totals = [np.sum(self.totals, axis=0)]

    @property
    def library_sizes(self) -> np.ndarray:
        """Return each sample's total, or NaN where the values are logs or the like."""
        totals = np.concatenate(self.totals)
        return np.where((self.largest > SMALL) & (totals > 0).all(), totals, np.nan)

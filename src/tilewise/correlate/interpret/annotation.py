"""An annotation: one thing that is known about the samples."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Annotation:
    name: str
    values: np.ndarray  # For each sample a number, or its level's index; NaN if unknown
    levels: list[str]  # Empty for numbers
    is_technical: bool = False  # It is about how samples were handled, and not what they are.

    def among(self, samples: np.ndarray) -> Self:
        return replace(self, values=self.values[samples])

    def terms(self) -> dict[str, np.ndarray]:
        """Return its columns in a model: itself, or one for each level after the first that
        occurs. No value may be unknown."""
        if not self.levels:
            return {self.name: self.values}
        later = np.unique(self.values).astype(int)[1:]
        return {f"{self.name} {self.levels[i]}": 1.0 * (self.values == i) for i in later}

    def matrix(self) -> np.ndarray:
        return np.reshape([*self.terms().values()], (-1, len(self.values))).T

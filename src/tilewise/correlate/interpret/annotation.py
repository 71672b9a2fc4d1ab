"""An annotation: one thing that is known about the samples."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Annotation:
    name: str
    values: np.ndarray  # For each sample a number, or its level's index; NaN if unknown
    levels: list[str]  # Empty for numbers
    is_technical: bool = False  # It is about how samples were handled, and not what they are.

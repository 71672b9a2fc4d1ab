"""The form in which a matrix that is too large for memory is gone through."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Submatrix:
    """The values are always features by samples, and the indices say where they lie."""

    values: np.ndarray
    features: slice | np.ndarray
    samples: slice

"""The form in which a matrix that is too large for memory is gone through."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tilewise.runtime.threads import slices

CACHED_VALUES = 1 << 17  # So many stay in the processor's cache.


@dataclass(frozen=True)
class Submatrix:
    """The values are always features by samples, and the indices say where they lie."""

    values: np.ndarray
    features: slice | np.ndarray
    samples: slice


def submatrices(values: np.ndarray) -> Iterator[Submatrix]:
    """Go through a matrix that is in memory, in pieces that stay in the processor's cache."""
    for rows in slices(len(values), CACHED_VALUES // values.shape[1]):
        yield Submatrix(values[rows], rows, slice(0, values.shape[1]))

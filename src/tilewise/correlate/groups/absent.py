"""Logged intensities in which 0 stands for a value that was not seen, as proteomics has them."""

from collections.abc import Sequence

import numpy as np

from tilewise.correlate.measures.vectors import Converted, Rows
from tilewise.correlate.prepare.submatrix import CACHED_VALUES


def zeros_as_missing(block: Rows) -> Rows:
    return Converted(block, lambda rows: np.where(rows == 0, np.nan, rows))


def has_false_zeros(blocks: Sequence[Rows]) -> bool:
    """Tell whether there are zeros, and all other values are fractions far above them. The first
    values of most data show that they are not."""
    low, high, has_zeros = np.inf, 0.0, False
    for block in blocks:
        for rows in block.iter_rows(max(CACHED_VALUES // block.width, 1)):
            is_zero = rows == 0
            has_zeros |= bool(is_zero.any())
            low = np.fmin.reduce(rows, axis=None, where=~is_zero, initial=low)
            high = np.fmax.reduce(rows, axis=None, initial=high)
            if high > 3 * low:
                return False
    return has_zeros and high > low and not (low.is_integer() and high.is_integer())

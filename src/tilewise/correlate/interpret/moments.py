"""Each vector's number of values, mean and standard deviation, in one pass."""

import numpy as np

from tilewise.correlate.arithmetic import ratio
from tilewise.correlate.measures.vectors import Converted, Rows
from tilewise.correlate.prepare.submatrix import CACHED_VALUES


def moments(block: Rows) -> np.ndarray:
    """Return the three as rows, with a column for each vector."""
    counts, sums, squares, shift = np.zeros((4, block.width))
    for rows in block.iter_rows(max(CACHED_VALUES // block.width, 1)):
        # Sums about a value of the vector's own lose no digits to a large mean.
        if (unseen := counts == 0).any():
            shift[unseen] = np.nan_to_num(np.fmax.reduce(rows[:, unseen]))
        centred = rows - shift
        counts += len(rows)
        if (gaps := np.isnan(centred)).any():
            centred[gaps] = 0
            counts -= gaps.sum(axis=0)
        sums += centred.sum(axis=0)
        squares += np.einsum("ij,ij->j", centred, centred)
    offsets = ratio(sums, counts)
    variances = ratio(np.maximum(squares - sums * offsets, 0), counts - 1)
    return np.array([counts, shift + offsets, np.sqrt(variances)])


def z_scores(block: Rows) -> Rows:
    """Give a block's vectors a mean of 0 and a spread of 1. A constant one is all missing."""
    _, means, spreads = moments(block)
    return Converted(block, lambda rows: ratio(rows - means, spreads))

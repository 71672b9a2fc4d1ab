"""Control of the false discovery rate."""

import numpy as np

SIGNIFICANT = 0.05


def q_values(p: np.ndarray) -> np.ndarray:
    """Return Benjamini and Hochberg's q-values, over the p-values that are not NaN."""
    q, tested = np.full(len(p), np.nan), np.count_nonzero(~np.isnan(p))
    falling = np.argsort(p)[:tested][::-1]
    q[falling] = np.minimum.accumulate(p[falling] * (tested / np.arange(tested, 0, -1)))
    return q

"""Control of the false discovery rate."""

import numpy as np
from scipy import stats


def q_values(p: np.ndarray) -> np.ndarray:
    """Return Benjamini and Hochberg's q-values, over the p-values that are not NaN."""
    q, tested = np.full(len(p), np.nan), ~np.isnan(p)
    q[tested] = stats.false_discovery_control(p[tested])
    return q

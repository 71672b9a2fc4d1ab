"""Division that has an answer for nothing out of nothing."""

import numpy as np


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Divide, with NaN where the whole is 0."""
    return part / np.where(whole > 0, whole, np.nan)

"""Dominance under constraints: a smaller violation wins, and among equals the objectives do."""

import moocore
import numpy as np


def dominates(
    f: np.ndarray, cv: np.ndarray, other_f: np.ndarray, other_cv: np.ndarray
) -> np.ndarray:
    """Tell, row by row, whether one point dominates another. The violations are single columns."""
    better = (f <= other_f).all(axis=1) & (f < other_f).any(axis=1)
    return np.where(cv[:, 0] == other_cv[:, 0], better, cv[:, 0] < other_cv[:, 0])


def best_of(scores: np.ndarray, violations: np.ndarray) -> np.ndarray:
    """Return the rows that none dominates, sorted by their scores. Of equal rows, the first is
    kept.
    """
    least = np.flatnonzero(violations == violations.min())
    if scores.shape[1] == 1:
        return least[[scores[least, 0].argmin()]]
    best = least[moocore.is_nondominated(scores[least])]
    return best[np.lexsort(scores[best].T[::-1])]

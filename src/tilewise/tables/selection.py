"""Knuth's selection sampling, for many groups at once."""

import numpy as np

from tilewise.runtime.compiling import kernel


@kernel
def choose(
    groups: np.ndarray, draws: np.ndarray, rows_left: np.ndarray, places_left: np.ndarray
) -> np.ndarray:
    """Take each row with the chance that its group's places left bear to its rows left."""
    is_chosen = np.empty(len(groups), np.bool_)
    for row, group in enumerate(groups):
        is_chosen[row] = draws[row] * rows_left[group] < places_left[group]
        places_left[group] -= is_chosen[row]
        rows_left[group] -= 1
    return is_chosen

"""The transforms that a config can name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from tilewise.correlate.prepare.submatrix import Submatrix


@dataclass(frozen=True)
class Transform:
    apply: Callable[[np.ndarray], np.ndarray] = np.asarray
    refuses: Callable[[np.ndarray], np.ndarray] | None = None
    needs: str = ""
    per_million: bool = False  # Each sample is first scaled to a total of a million.


def _log2_plus_one(values: np.ndarray) -> np.ndarray:
    return np.log2(values + 1)


TRANSFORMS = {
    "none": Transform(),
    "log2": Transform(_log2_plus_one, lambda values: values <= -1, "values above -1"),
    "log_cpm": Transform(_log2_plus_one, lambda values: values < 0, "counts of 0 or more", True),
}


def sample_totals(matrix: Iterable[Submatrix], samples: int) -> np.ndarray:
    totals = np.zeros(samples)
    for sub in matrix:
        totals[sub.samples] += np.nansum(sub.values, axis=0)
    return totals

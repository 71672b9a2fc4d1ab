"""How good a front is: its hypervolume, or for one objective its value."""

import moocore
import numpy as np

MOST_EXACT_OBJECTIVES = 5  # The exact volume takes time exponential in their number.


def default_reference(scores: np.ndarray) -> list[float]:
    """Return a point a tenth of the fronts' extent beyond their worst values, so that their ends
    count too.
    """
    if not len(scores):
        return []
    extent = np.ptp(scores, axis=0)
    return (scores.max(axis=0) + np.where(extent > 0, extent / 10, 1)).tolist()


def quality(scores: np.ndarray, reference: list[float]) -> float:
    if scores.shape[1] == 1:
        return float(scores.min()) if len(scores) else np.nan
    if not reference or not len(inside := scores[(scores < reference).all(axis=1)]):
        return 0.0
    if scores.shape[1] <= MOST_EXACT_OBJECTIVES:
        return float(moocore.hypervolume(inside, ref=reference))
    return float(moocore.hv_approx(inside, ref=reference, nsamples=20_000, method="DZ2019-HW"))

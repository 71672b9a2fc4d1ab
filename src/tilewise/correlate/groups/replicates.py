"""Replicates of one sample are no group, and no evidence for one. So they count once."""

import numpy as np

from tilewise.correlate.groups.candidates import FEWEST_TO_CENTRE

_MOST = 5  # Of one sample. More than so many that are alike are a group.
# They lie within this share of the usual distance to a near sample. In a study of replicates, that
# need not be so strict.
_NEAR, _NEAR_IF_USUAL = 1 / 3, 0.6


def originals(values: np.ndarray, most_groups: int) -> np.ndarray:
    """Return, for each sample, the first of its replicates. The values are features by samples.

    Where there are no more sets of replicates than groups are sought, they are the groups.
    """
    each = np.arange(values.shape[1])
    if len(values) < FEWEST_TO_CENTRE or len(each) <= max(_MOST, most_groups):
        return each
    products = values.T @ values
    squares = np.maximum(products.diagonal() + products.diagonal()[:, None] - 2 * products, 0)
    beyond = np.partition(squares, _MOST, axis=1)[:, _MOST]
    scale = np.minimum(np.minimum(beyond, beyond[:, None]), np.median(beyond))
    is_twin = squares <= _NEAR_IF_USUAL**2 * scale
    if np.median(is_twin.sum(axis=1)) < 2:
        is_twin = squares <= _NEAR**2 * scale
    is_twin &= scale > 1e-4 * products.diagonal().mean()
    firsts = (is_twin | np.eye(len(each), dtype=bool)).argmax(axis=1)
    firsts = np.where(firsts[firsts] == firsts, firsts, each)
    return np.asarray(firsts if len(set(firsts)) > most_groups else each)

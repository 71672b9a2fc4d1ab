"""Replicates of one sample are no group, and no evidence for one. So they count once."""

import numpy as np

from tilewise.correlate.arithmetic import ratio, squares_between
from tilewise.correlate.groups.candidates import FEWEST_TO_CENTRE
from tilewise.correlate.groups.evidence import FEWEST

_MOST = 5  # Of one sample. More than so many that are alike are a group.
# Replicates lie within a share of the distance to their next neighbours. It is the first of these
# for a stray pair, the second where most samples have one, and the third for a condition's.
_NEAR, _NEAR_IF_USUAL, _ALIKE = 1 / 3, 0.6, 0.85


def originals(values: np.ndarray, most_groups: int) -> np.ndarray:
    """Return, for each sample, the first of its replicates. The values are features by samples.

    In an experiment of no more conditions than groups are sought, each sample counts, since those
    conditions are the groups.
    """
    each = np.arange(values.shape[1])
    if len(values) < FEWEST_TO_CENTRE or len(each) <= max(_MOST, most_groups):
        return each
    nearness = _relative_distances(values)
    per_condition = np.quantile((nearness <= _ALIKE).sum(axis=1), 0.75)
    if per_condition >= FEWEST and len(each) <= per_condition * most_groups:
        return each
    is_usual = np.median((nearness <= _NEAR_IF_USUAL).sum(axis=1)) >= 2
    firsts = (nearness <= (_NEAR_IF_USUAL if is_usual else _NEAR)).argmax(axis=1)
    firsts = np.where(firsts[firsts] == firsts, firsts, each)  # No chain of them is followed.
    return np.asarray(firsts if len(set(firsts)) > most_groups else each)


def _relative_distances(values: np.ndarray) -> np.ndarray:
    """Divide each distance by that to the nearest sample which cannot be a replicate, for either
    of the two or for the usual sample. Among many equal samples that is 0, and none is near."""
    products = values.T @ values
    squares = squares_between(products)
    beyond = np.partition(squares, _MOST, axis=1)[:, _MOST]
    scale = np.minimum(np.minimum(beyond, beyond[:, None]), np.median(beyond))
    nearness = np.sqrt(ratio(squares, scale * (scale > 1e-4 * products.diagonal().mean())))
    np.fill_diagonal(nearness, 0)
    return np.asarray(nearness)

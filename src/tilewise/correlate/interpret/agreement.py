"""How far two trees agree."""

from collections.abc import Sequence

import numpy as np

from tilewise.correlate.cluster.partitions import adjusted_rand


def agreement(
    ids: Sequence[str], clusters: np.ndarray, other_ids: Sequence[str], others: np.ndarray
) -> float:
    """Return the adjusted Rand index among the leaves of both, as methods can leave out some."""
    if ids == other_ids:
        return adjusted_rand(clusters, others)
    both = set(ids) & set(other_ids)
    in_first, in_other = ([name in both for name in names] for names in (ids, other_ids))
    return adjusted_rand(clusters[in_first], others[in_other])

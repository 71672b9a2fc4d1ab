"""How far two trees agree."""

from collections.abc import Sequence

import numpy as np

from tilewise.correlate.cluster.partitions import adjusted_rand


def agreement(
    ids: Sequence[str], clusters: np.ndarray, other_ids: Sequence[str], others: np.ndarray
) -> float:
    """Return the adjusted Rand index among the leaves of both, as methods can leave out some."""
    return adjusted_rand(clusters[among(ids, other_ids)], others[among(other_ids, ids)])


def among(ids: Sequence[str], leaves: Sequence[str]) -> np.ndarray:
    """Mark the ids that a tree holds."""
    return np.fromiter(map(set(leaves).__contains__, ids), bool)

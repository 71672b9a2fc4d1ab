"""The features that set each cluster apart from all other samples, by Welch's t-test.

The cuts of a tree nest, so one pass over the matrix, which sums each feature within the finest
clusters, serves them all.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from tilewise.correlate.arithmetic import highest, ratio
from tilewise.correlate.cluster.partitions import indicators
from tilewise.correlate.interpret.false_discovery import q_values
from tilewise.correlate.prepare.submatrix import Submatrix
from tilewise.correlate.prepare.sums import Sums

_EACH_WAY = 100


class Marker(NamedTuple):
    feature: str
    direction: str
    mean: float
    mean_others: float
    t: float
    p_value: float
    q_value: float


def best_markers(
    matrix: Iterable[Submatrix], features: list[str], cuts: dict[int, np.ndarray]
) -> dict[tuple[int, int], list[Marker]]:
    """Return the best higher and lower features of each cluster, by k and the cluster's number."""
    if not cuts:
        return {}
    finest = indicators(cuts[max(cuts)])
    sums = Sums.of(matrix, len(features), finest)

    @cache  # Most clusters occur in several cuts.
    def markers_of(is_inside: tuple[bool, ...]) -> list[Marker]:
        inside = np.array(is_inside, float)
        scores, columns = _welch(sums.pooled(np.column_stack([inside, 1 - inside])))
        table = np.column_stack(columns)
        return [
            Marker(features[i], direction, *table[i])
            for direction, signed in (("higher", scores), ("lower", -scores))
            for i in highest(signed, _EACH_WAY)
        ]

    firsts = finest.argmax(axis=0)
    return {
        (k, cluster): markers_of(tuple(cut[firsts] == cluster))
        for k, cut in cuts.items()
        for cluster in range(k)
    }


def _welch(sums: Sums) -> tuple[np.ndarray, list[np.ndarray]]:
    """Return a score to rank the features by, and then both means, t, p and q."""
    counts, means, scatter = sums.counts.T, sums.offsets.T, sums.scatter.T
    errors = ratio(scatter, counts * (counts - 1))
    error, difference = errors.sum(axis=0), means[0] - means[1]
    with np.errstate(divide="ignore", invalid="ignore"):
        t = difference / np.sqrt(error)
        freedom = error**2 / (errors**2 / (counts - 1)).sum(axis=0)
        p = np.where(np.isinf(t), 0, 2 * stdtr(freedom, -np.abs(t)))
        # In a small cluster, many features vary little by chance, and Welch's t favours those. The
        # pooled error does not, but favours a single wild value. So the larger error ranks them.
        pooled = scatter.sum(axis=0) / (counts.sum(axis=0) - 2) * (1 / counts).sum(axis=0)
        scores = difference / np.sqrt(np.maximum(error, pooled))
    return scores, [*sums.means.T, t, p, q_values(p)]

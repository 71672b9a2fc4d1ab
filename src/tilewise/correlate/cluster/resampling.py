"""Consensus clustering (Monti et al., 2003): cluster subsets of the one matrix, and see what holds.

Each resample's cut is compared with the whole tree's, so that every figure speaks of cutree's
clusters. That takes only a cross table. The consensus matrix itself is kept for a few *tracked*
members.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np

from tilewise.correlate.arithmetic import ratio
from tilewise.correlate.cluster.hclust import cut_square
from tilewise.correlate.cluster.partitions import cross_table

SHARE = 0.8
MAX_DRAWN = 1200  # In one resample
MAX_TRACKED = 500
MAX_POOL = 9000  # Their distances take 324 MB.


@dataclass(frozen=True)
class Consensus:
    """This is how far the resamples agree with one cut."""

    stability: np.ndarray  # Each cluster's mean Jaccard overlap with its best match (Hennig, 2007)
    confidence: np.ndarray  # Each member's mean share of its cluster that stayed with it
    matrix: np.ndarray  # How often two tracked members were together, when both were drawn

    @property
    def ambiguous(self) -> float:
        """Return the proportion of ambiguous clustering, PAC."""
        pairs = self.matrix[np.triu_indices(len(self.matrix), 1)]
        return float(((pairs > 0.1) & (pairs < 0.9)).sum() / max((pairs >= 0).sum(), 1))


def drawn_size(members: int) -> int:
    return min(ceil(SHARE * members), members - 1, MAX_DRAWN)


def resample(
    distances: np.ndarray,
    cuts: dict[int, np.ndarray],
    linkage: str,
    tracked: np.ndarray,
    resamples: int,
    rng: np.random.Generator,
) -> dict[int, Consensus]:
    members = len(distances)
    overlaps = {k: np.zeros((2, k)) for k in cuts}  # Sums, and their numbers of terms
    shares = {k: np.zeros((2, members)) for k in cuts}
    together = {k: np.zeros((len(tracked), len(tracked)), np.uint16) for k in cuts}
    both_drawn = np.zeros((len(tracked), len(tracked)), np.uint16)
    for drawn in _draws(members, tracked, resamples, rng):
        present = np.isin(tracked, drawn)
        both_drawn += (pairs := present[:, None] & present)
        for k, found in cut_square(distances[drawn].take(drawn, axis=1), linkage, cuts).items():
            own = cuts[k][drawn]
            table = cross_table(own, found, (k, k))
            sizes = table.sum(axis=1)
            unions = np.maximum(sizes[:, None] + table.sum(axis=0) - table, 1)
            overlaps[k] += (table / unions).max(axis=1), sizes > 0
            others = sizes[own] - 1
            shares[k][:, drawn] += (table[own, found] - 1) / np.maximum(others, 1), others > 0
            labels = np.zeros(members, np.int8)
            labels[drawn] = found
            together[k] += (labels[tracked, None] == labels[tracked]) & pairs
    return {
        k: Consensus(ratio(*overlaps[k]), ratio(*shares[k]), ratio(together[k], both_drawn))
        for k in cuts
    }


def _draws(
    members: int, tracked: np.ndarray, resamples: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Each draw has its share of the tracked members. The others take turns, so all get one."""
    rest = np.setdiff1d(np.arange(members), tracked)
    turns, from_tracked = np.zeros(len(rest)), drawn_size(len(tracked))
    for _ in range(resamples):
        due = np.argsort(turns + rng.random(len(rest)))[: drawn_size(members) - from_tracked]
        turns[due] += 1
        yield np.sort(np.concatenate([rng.choice(tracked, from_tracked, replace=False), rest[due]]))

"""The evidence for each cut of a tree: silhouettes, resampling, and its match with the groups."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tilewise.correlate.cluster import resampling
from tilewise.correlate.cluster.evidence import CutEvidence, support
from tilewise.correlate.cluster.partitions import adjusted_rand, indicators, silhouettes
from tilewise.correlate.groups.evidence import FEWEST


@dataclass(frozen=True)
class AssessedCut:
    clusters: np.ndarray
    silhouettes: np.ndarray
    confidence: np.ndarray  # NaN for a member that no resample could hold
    consensus: resampling.Consensus
    tracked: np.ndarray  # The members that the consensus matrix is about
    evidence: CutEvidence


def assess_cuts(
    distances: Iterable[tuple[slice, np.ndarray]],
    cuts: dict[int, np.ndarray],
    groups: np.ndarray,
    verdict: str,
    linkage: str,
    resamples: int,
    seed: int,
) -> dict[int, AssessedCut]:
    """Assess the cuts that leave resamples enough members, in one pass over the distances' rows.

    `groups` has each member's, and `verdict` is that on them all.
    """
    size, rng = len(groups), np.random.default_rng(seed)
    most = resampling.drawn_size(size) if size >= 2 * FEWEST else 0
    if not (cuts := {k: cut for k, cut in cuts.items() if k < most}):
        return {}
    pool = _subset(size, resampling.MAX_POOL, rng)
    tracked = _subset(len(pool), resampling.MAX_TRACKED, rng)
    sums, in_pool = _sum_by_cluster(distances, cuts, pool)
    pooled = {k: cut[pool] for k, cut in cuts.items()}
    agreed = resampling.resample(in_pool, pooled, linkage, tracked, resamples, rng)

    assessed = {}
    for k, cut in cuts.items():
        widths, confidence = silhouettes(sums[k], cut), np.full(size, np.nan)
        confidence[pool] = agreed[k].confidence
        counts = np.bincount(cut) >= max(FEWEST, size / 200)
        evidence = CutEvidence(
            k=k,
            silhouette=widths.mean(),
            stability=np.fmin.reduce(agreed[k].stability[counts if counts.any() else ...]),
            pac=agreed[k].ambiguous,
            agreement=(agreement := adjusted_rand(cut, groups)),
            support=support(agreement, verdict),
        )
        assessed[k] = AssessedCut(cut, widths, confidence, agreed[k], pool[tracked], evidence)
    return assessed


def _subset(size: int, most: int, rng: np.random.Generator) -> np.ndarray:
    return np.sort(rng.permutation(size)[:most])


def _sum_by_cluster(
    distances: Iterable[tuple[slice, np.ndarray]], cuts: dict[int, np.ndarray], pool: np.ndarray
) -> tuple[dict[int, np.ndarray], np.ndarray]:
    """Return, for each cut, every member's sum of distances to each cluster. The distances within
    the pool are gathered in the same pass, and returned too."""
    finest = indicators(cuts[max(cuts)])
    sums, in_pool = np.empty(finest.shape), np.empty((len(pool), len(pool)), np.float32)
    for place, rows in distances:
        sums[place] = rows @ finest
        own = slice(*np.searchsorted(pool, [place.start, place.stop]))
        in_pool[own] = rows if len(pool) == len(finest) else rows[pool[own] - place.start][:, pool]
    firsts = finest.argmax(axis=0)  # The cuts nest, so a member speaks for its finest cluster.
    return {k: sums @ indicators(cut[firsts]) for k, cut in cuts.items()}, in_pool

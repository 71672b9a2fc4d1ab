"""The evidence for each cut of a tree: silhouettes, consensus and a null model."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tilewise.correlate.cluster import consensus
from tilewise.correlate.cluster.evidence import FEWEST, Evidence
from tilewise.correlate.cluster.null_model import compare_with_null
from tilewise.correlate.cluster.partitions import blending, indicators, silhouettes
from tilewise.correlate.measures.measure import Measure


@dataclass(frozen=True)
class AssessedCut:
    clusters: np.ndarray
    silhouettes: np.ndarray
    confidence: np.ndarray  # NaN for a member that no resample could hold
    consensus: consensus.Consensus
    tracked: np.ndarray  # The members that the consensus matrix is about
    evidence: Evidence


def assess_cuts(
    distances: Iterable[tuple[slice, np.ndarray]],
    cuts: dict[int, np.ndarray],
    spreads: np.ndarray,
    measure: Measure,
    linkage: str,
    resamples: int,
    seed: int,
) -> dict[int, AssessedCut]:
    """Assess the cuts that leave resamples enough members, in one pass over the distances' rows.

    `spreads` has the standard deviation of each member's values.
    """
    size, rng = len(spreads), np.random.default_rng(seed)
    cuts = {k: cut for k, cut in cuts.items() if size >= FEWEST and k < consensus.drawn_size(size)}
    if not cuts:
        return {}
    pool = _subset(size, consensus.MAX_POOL, rng)
    tracked = _subset(len(pool), consensus.MAX_TRACKED, rng)
    sums, in_pool = _sum_by_cluster(distances, measure, cuts, pool)
    pooled = {k: cut[pool] for k, cut in cuts.items()}
    agreed = consensus.resample(in_pool, pooled, linkage, tracked, resamples, rng)
    among_tracked, members = in_pool[np.ix_(tracked, tracked)].astype(float), pool[tracked]
    shares, p = compare_with_null(among_tracked, spreads[members], measure, linkage, [*cuts], rng)

    assessed = {}
    for i, (k, cut) in enumerate(cuts.items()):
        widths, confidence = silhouettes(sums[k][0], cut), np.full(size, np.nan)
        confidence[pool] = agreed[k].confidence
        is_group = np.bincount(cut) >= max(3, size / 200)
        evidence = Evidence(
            k=k,
            groups=int(is_group.sum()),
            silhouette=widths.mean(),
            explained=shares[0, i],
            reference_mean=shares[1:, i].mean(),
            reference_low=np.quantile(shares[1:, i], 0.05),
            reference_high=np.quantile(shares[1:, i], 0.95),
            p_value=p[i],
            stability=np.fmin.reduce(agreed[k].stability[is_group if is_group.any() else ...]),
            blending=blending(sums[k][1], cut, np.flatnonzero(is_group)),
            pac=agreed[k].ambiguous,
        )
        assessed[k] = AssessedCut(cut, widths, confidence, agreed[k], members, evidence)
    return assessed


def _subset(size: int, most: int, rng: np.random.Generator) -> np.ndarray:
    return np.sort(rng.permutation(size)[:most])


def _sum_by_cluster(
    distances: Iterable[tuple[slice, np.ndarray]],
    measure: Measure,
    cuts: dict[int, np.ndarray],
    pool: np.ndarray,
) -> tuple[dict[int, np.ndarray], np.ndarray]:
    """Return, for each cut, every member's sums of distances and of their squares to each cluster.
    The distances within the pool are gathered in the same pass, and returned too."""
    finest = indicators(cuts[max(cuts)])
    sums, in_pool = np.empty((2, *finest.shape)), np.empty((len(pool), len(pool)), np.float32)
    for place, rows in distances:
        sums[:, place] = rows @ finest, measure.squared(rows) @ finest
        own = slice(*np.searchsorted(pool, [place.start, place.stop]))
        in_pool[own] = rows if len(pool) == len(finest) else rows[pool[own] - place.start][:, pool]
    firsts = finest.argmax(axis=0)  # The cuts nest, so a member speaks for its finest cluster.
    return {k: sums @ indicators(cut[firsts]) for k, cut in cuts.items()}, in_pool

"""The verdict on each group, and the choice of k that follows from the verdicts.

A group is *clear* if a gap parts it from every other group. Groups with no gap between them are
judged together: they are *weak* if their samples hold more than one cloud or gradient would, and
otherwise there is no evidence for them. Where they hold far more, the cut is no longer a matter of
chance, and half the gap makes a group clear. So a verdict owes nothing to groups that are far away.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import nan

import numpy as np

from tilewise.correlate.cluster.partitions import indicators
from tilewise.correlate.groups.bimodality import excess_bimodality
from tilewise.correlate.groups.consensus import Consensus
from tilewise.correlate.groups.evidence import Evidence
from tilewise.correlate.groups.gaps import Gaps
from tilewise.correlate.groups.views import floored

BIMODAL, VERY_BIMODAL = 0.002, 0.1  # Beyond chance
# How much more often a group's members are with each other than with those of another
COHESIVE, VERY_COHESIVE = 0.15, 0.7


@dataclass(frozen=True)
class Judged:
    consensus: Consensus
    evidence: list[Evidence]
    distinct: int  # The number of groups, if those without evidence between them were one
    cuts_a_cloud: bool
    merged: np.ndarray  # Each sample's group, if the parts of each cloud and its strays were one

    @property
    def is_clear(self) -> bool:
        return all(group.verdict == "clear" for group in self.evidence)


class Judge:
    """It holds the evidence that every k shares."""

    def __init__(self, values: np.ndarray, floors: np.ndarray | None, seed: int) -> None:
        """The values are the candidates' for the landmarks. No floor is applied to them, as that
        would bend a gradient, but it does choose the features."""
        self._values, self._floored, self._seed = values, floored(values, floors), seed
        self._gaps = Gaps(values, self._floored.var(axis=1))
        self._bimodality: dict[bytes, float] = {}

    def judge_all(self, agreed: dict[int, Consensus]) -> dict[int, Judged]:
        """Judge every k. Most clusterings would sooner halve a large cloud than set a small group
        apart. So a finer cut whose clouds are made whole replaces one with fewer real groups.
        """
        found = {k: self.judge(consensus) for k, consensus in agreed.items()}
        for finer in [*found.values()]:
            k = int(finer.merged.max()) + 1
            if finer.cuts_a_cloud and k in found and found[k].distinct < finer.distinct:
                whole = replace(finer.consensus, groups=finer.merged, eigengap=agreed[k].eigengap)
                if (judged := self.judge(whole)).distinct > found[k].distinct:
                    found[k] = judged
        return found

    def judge(self, consensus: Consensus) -> Judged:
        members = indicators(consensus.groups)
        sizes, k = members.sum(axis=0).astype(int), members.shape[1]
        together = members.T @ consensus.affinities / sizes[:, None]
        cohesions = together.diagonal() - np.where(np.eye(k), 0, together).max(axis=1)
        hosts = self._gaps.without_strays(consensus.groups)
        groups = np.where(self._gaps.is_outlier, -1, hosts)
        gaps, separations = self._gaps.between(groups, k)

        verdicts, bimodalities = np.full(k, "none", object), np.full(k, nan)
        distinct, cuts_a_cloud, wholes = 0, False, np.arange(k)
        for joined in _joined(gaps < 1, np.unique(groups[groups >= 0])):
            if len(joined) == 1:
                verdicts[joined] = "clear" if np.isfinite(gaps[joined]).any() else "none"
                distinct += 1
                continue
            bimodalities[joined] = excess = self._excess(np.isin(groups, joined))
            holding = np.compress((cohesions[joined] >= COHESIVE) & (excess > BIMODAL), joined)
            for group in holding:
                stands_apart = gaps[group].min() >= 0.5 and cohesions[group] >= VERY_COHESIVE
                verdicts[group] = "clear" if stands_apart and excess > VERY_BIMODAL else "weak"
            distinct += max(len(holding), 1)
            if excess <= BIMODAL:
                cuts_a_cloud, wholes[joined] = True, joined[0]

        nearest = gaps.argmin(axis=1)
        evidence = [
            Evidence(
                k=k,
                group=group + 1,
                size=int(sizes[group]),
                verdict=verdicts[group],
                agreement=float(together[group, group]),
                nearest=int(nearest[group]) + 1,
                separation=float(separations[group, nearest[group]]),
                bimodality=float(bimodalities[group]),
                eigengap=consensus.eigengap,
            )
            for group in range(k)
        ]
        merged = np.unique(wholes[hosts], return_inverse=True)[1]
        return Judged(consensus, evidence, distinct, cuts_a_cloud, merged)

    def _excess(self, among: np.ndarray) -> float:
        if (key := among.tobytes()) not in self._bimodality:
            spreads, rng = self._floored[:, among].var(axis=1), np.random.default_rng(self._seed)
            self._bimodality[key] = excess_bimodality(self._values[:, among], spreads, rng)
        return self._bimodality[key]


def choose(judged: dict[int, Judged]) -> int:
    """Return the k that the clusterings agree on best, of those that cut no single cloud in two. It
    is 1 if there is no evidence of groups."""
    some = [k for k, cut in judged.items() if cut.distinct > 1]
    sound = [k for k in some if not judged[k].cuts_a_cloud]
    if not sound:
        return max(some, key=lambda k: (judged[k].distinct, -k), default=1)
    best = max(sound, key=lambda k: judged[k].consensus.eigengap)
    # Groups within groups agree well at several k, and the finest whose groups are all clear is it.
    return max([best, *(k for k in sound if judged[k].is_clear)])


def _joined(touches: np.ndarray, groups: np.ndarray) -> Iterator[list[int]]:
    """Yield the sets of groups that touch each other, directly or through others."""
    left = groups.tolist()
    while left:
        joined = [left.pop(0)]
        for group in joined:
            joined += [other for other in left if touches[group, other]]
            left = [other for other in left if other not in joined]
        yield joined

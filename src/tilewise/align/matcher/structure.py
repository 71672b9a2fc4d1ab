"""How far the anchors around two entities agree that they are the same."""

from collections import Counter
from functools import cache
from itertools import product
from math import log

from tilewise.align.hierarchy import broader, inverted, reachable
from tilewise.align.ontology import Ontology

# Limits that keep deep and bushy hierarchies cheap; what lies beyond them says little more.
_HEIGHT, _CHILDREN = 12, 100

# For each kind of evidence: how much it moves a score, and the level at which it is neutral
_ABOVE, _BELOW, _SIGNATURE = (0.35, 0.25), (0.2, 0.3), (0.3, 0.75)
_NOTHING_ABOVE = 0.35

Verdict = tuple[float, list[str]]  # What to add to the score, and why


class _Side:
    def __init__(self, ontology: Ontology, anchors: dict[int, int]) -> None:
        self.ontology, self.anchors = ontology, anchors
        self.up = broader(ontology)
        self.down = inverted(self.up)
        self.ancestors = cache(lambda entity: reachable(self.up, self.up[entity], _HEIGHT))


def _shift(evidence: tuple[float, float], level: float) -> float:
    weight, neutral = evidence
    return weight * (level - neutral)


class Structure:
    def __init__(self, source: Ontology, target: Ontology, anchors: dict[int, int]) -> None:
        self.left = _Side(source, anchors)
        self.right = _Side(target, {t: s for s, t in anchors.items()})
        self.beneath = Counter(high for s in anchors for high in self.left.ancestors(s))

    def judge(self, s: int, t: int) -> Verdict:
        if self.left.ontology.is_property(s):
            return self._signature(s, t)
        above, below = self._above(s, t), self._below(s, t)
        return above[0] + below[0], above[1] + below[1]

    def _above(self, s: int, t: int) -> Verdict:
        """An anchor over both says the more, the fewer other anchors lie under it."""
        anchors, ours, theirs = self.left.anchors, self.left.ancestors(s), self.right.ancestors(t)
        if shared := [high for high in ours if anchors.get(high) in theirs]:
            closest = min(shared, key=self.beneath.__getitem__)
            level = 1 - log(1 + self.beneath[closest]) / log(4 + len(anchors))
            return _shift(_ABOVE, level), [f"both under {self.left.ontology.label(closest)!r}"]
        if anchors.keys().isdisjoint(ours) or self.right.anchors.keys().isdisjoint(theirs):
            return _shift(_ABOVE, _NOTHING_ABOVE), []
        return _shift(_ABOVE, 0), ["no ancestor in common"]

    def _below(self, s: int, t: int) -> Verdict:
        """Each anchored child votes, by whether its partner lies under the other entity."""
        votes = [
            other in far.ancestors(near.anchors[child])
            for near, far, entity, other in [
                (self.left, self.right, s, t),
                (self.right, self.left, t, s),
            ]
            for child in near.down[entity][:_CHILDREN]
            if child in near.anchors
        ]
        if not votes:
            return 0, []
        return _shift(_BELOW, sum(votes) / len(votes)), [
            f"{sum(votes)} of {len(votes)} matched children agree"
        ]

    def _signature(self, s: int, t: int) -> Verdict:
        source, target = self.left.ontology, self.right.ontology
        ends = {
            "domains": (source.domains[s], target.domains[t]),
            "ranges": (source.ranges[s], target.ranges[t]),
        }
        fits = {
            end: max(self._fit(*pair) for pair in product(*classes))
            for end, classes in ends.items()
            if all(classes)
        }
        words = {1: "match", 0.5: "overlap", 0: "do not match"}
        reasons = [f"{end} {words[fit]}" for end, fit in fits.items()]
        return _shift(_SIGNATURE, min(fits.values())) if fits else 0, reasons

    def _fit(self, s: int, t: int) -> float:
        if self.left.anchors.get(s) == t:
            return 1
        is_over = self.left.anchors.get(s) in self.right.ancestors(t)
        return 0.5 if is_over or self.right.anchors.get(t) in self.left.ancestors(s) else 0

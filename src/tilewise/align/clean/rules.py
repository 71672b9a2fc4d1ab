"""Duplicates, selection, crisscrosses and implied subsumptions."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from tilewise.align.clean.coherence import Coherence
from tilewise.align.hierarchy import reachable
from tilewise.align.mappings import EQUIVALENT, NARROWER, Mapping, by_confidence
from tilewise.align.ontology import Ontology


@dataclass(frozen=True)
class Removal:
    mapping: Mapping
    rule: str
    reason: str
    in_favour_of: Mapping | None


class _Side:
    """It holds one ontology's hierarchy, and the equivalences kept so far."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self.number = {iri: i for i, iri in enumerate(ontology.iris)}
        self.ancestors = cache(lambda entity: reachable(ontology.parents, [entity]))  # With itself
        self.partner: dict[int, int] = {}
        self.mapping: dict[int, Mapping] = {}

    def is_strictly_under(self, low: int, high: int) -> bool:
        """Entities on one cycle are equivalent, and neither is under the other."""
        return high in self.ancestors(low) and low not in self.ancestors(high)


def clean(
    proposed: Iterable[Mapping], source: Ontology, target: Ontology
) -> tuple[list[Mapping], list[Removal]]:
    """Keep each mapping that agrees with all kept before it: equivalences first, by confidence."""
    left, right = _Side(source), _Side(target)
    coherence = Coherence(source, target)
    kept: dict[tuple[str, str], Mapping] = {}
    removals = []
    for mapping in sorted(proposed, key=lambda m: (m.relation != EQUIVALENT, by_confidence(m))):
        s, t = left.number[mapping.source], right.number[mapping.target]
        rules = _EQUIVALENCE_RULES if mapping.relation == EQUIVALENT else _SUBSUMPTION_RULES
        verdicts = (rule(mapping, s, t, left, right) for rule in rules)
        removal = _duplicate(mapping, kept) or next(filter(None, verdicts), None)
        if not removal and (clash := coherence.add(mapping, s, t)):
            removal = Removal(mapping, "disjointness", *clash)
        if removal:
            removals.append(removal)
            continue
        kept[mapping.source, mapping.target] = mapping
        if mapping.relation == EQUIVALENT:
            left.partner[s], right.partner[t] = t, s
            left.mapping[s] = right.mapping[t] = mapping
    return sorted(kept.values()), removals


def _duplicate(mapping: Mapping, kept: dict[tuple[str, str], Mapping]) -> Removal | None:
    first = kept.get((mapping.source, mapping.target))
    if first and first.relation == mapping.relation:
        return Removal(mapping, "duplicate", "it was proposed more than once", first)
    if first and first.relation != EQUIVALENT:
        return Removal(mapping, "selection", "the opposite subsumption is more confident", first)
    return None


def _taken(mapping: Mapping, s: int, t: int, left: _Side, right: _Side) -> Removal | None:
    for side, entity in (left, s), (right, t):
        if entity in side.mapping:
            reason = f"{side.ontology.label(entity)!r} has a better or equal match"
            return Removal(mapping, "selection", reason, side.mapping[entity])
    return None


def _crisscross(mapping: Mapping, s: int, t: int, left: _Side, right: _Side) -> Removal | None:
    """Remove a mapping if another equivalence joins an ancestor of one end to a descendant of the
    other.
    """
    for near, far, end, other_end in (left, right, s, t), (right, left, t, s):
        for high in near.ancestors(end):
            low = near.partner.get(high)
            if (
                low is not None
                and far.is_strictly_under(low, other_end)
                and near.is_strictly_under(end, high)
            ):
                reason = (
                    f"{near.ontology.label(end)!r} is under {near.ontology.label(high)!r}, but "
                    f"{far.ontology.label(other_end)!r} is over {far.ontology.label(low)!r}"
                )
                return Removal(mapping, "crisscross", reason, near.mapping[high])
    return None


def _implied(mapping: Mapping, s: int, t: int, left: _Side, right: _Side) -> Removal | None:
    """Remove a subsumption if its narrower end, or an ancestor of that, is equivalent to something
    under the broader end.
    """
    near, far, low, high = (
        (left, right, s, t) if mapping.relation == NARROWER else (right, left, t, s)
    )
    for step in near.ancestors(low):
        if step in near.partner and high in far.ancestors(near.partner[step]):
            reason = "it follows from an equivalence and the hierarchies"
            return Removal(mapping, "redundant", reason, near.mapping[step])
    return None


_EQUIVALENCE_RULES = (_taken, _crisscross)
_SUBSUMPTION_RULES = (_implied,)

"""The steps of the built-in matcher, and its verdict on each candidate."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import exp

from tilewise.align.mappings import BROADER, EQUIVALENT, NARROWER, Mapping
from tilewise.align.matcher.abbreviations import abbreviated_names
from tilewise.align.matcher.background import direct_references, mediated
from tilewise.align.matcher.equal import equal_names
from tilewise.align.matcher.names import (
    COMPOSITE,
    EQUAL,
    SIMILAR,
    Candidate,
    Candidates,
    Name,
    names_of,
    offer,
    one_to_one,
)
from tilewise.align.matcher.similar import similar_names
from tilewise.align.matcher.structure import Structure
from tilewise.align.matcher.subsumptions import narrower_names
from tilewise.align.ontology import Ontology

_ANCHOR, _ACCEPTED = 0.84, 0.8  # Scores, where two equal labels have 1
_CLOSE_RIVAL, _RIVALRY = 0.05, 0.1
_SECOND_WITNESS = 0.05
_SUBSUMPTION_CONFIDENCE = 0.5


@dataclass(frozen=True)
class _Found:
    names: tuple[list[Name], list[Name]]
    candidates: Candidates
    anchors: dict[int, int]


def propose(
    source: Ontology, target: Ontology, background: list[Ontology], subsumptions: bool
) -> list[Mapping]:
    """Return every mapping that is good enough. Rivals for one entity are left for the merge to
    settle.
    """
    found = _find(source, target, background)
    structure = Structure(source, target, found.anchors)
    judged: Candidates = {}
    for pair, (score, justification, evidence) in found.candidates.items():
        shift, reasons = structure.judge(*pair)
        judged[pair] = Candidate(score + shift, justification, "; ".join([evidence, *reasons]))
    mappings = [
        Mapping(
            source.iris[s], target.iris[t], EQUIVALENT, _confidence(score), justification, evidence
        )
        for (s, t), (score, justification, evidence) in _doubt_ambiguous(judged).items()
        if score >= _ACCEPTED
    ]
    return mappings + (list(_subsumptions(source, target, *found.names)) if subsumptions else [])


def likely_matches(
    source: Ontology, target: Ontology, background: list[Ontology]
) -> tuple[dict[int, int], list[tuple[int, int]]]:
    """Return the anchors, and the pairs worth a matcher's look, the likeliest first."""
    found = _find(source, target, background)
    return found.anchors, sorted(found.candidates, key=lambda p: (-found.candidates[p].score, p))


def _find(source: Ontology, target: Ontology, background: list[Ontology]) -> _Found:
    sides, names = (source, target), (names_of(source), names_of(target))
    candidates = equal_names(*names)
    for found in [direct_references(*sides), *(mediated(m, sides, names) for m in background)]:
        for pair, new in found.items():
            candidates[pair] = _corroborated(candidates[pair], new) if pair in candidates else new

    anchors = one_to_one((c.score, *pair) for pair, c in candidates.items() if c.score >= _ANCHOR)
    taken = anchors.keys(), set(anchors.values())
    loose = ([name for name in names[i] if name.entity not in taken[i]] for i in (0, 1))
    for found in similar_names(sides, names, anchors), abbreviated_names(*loose):
        for pair, new in found.items():
            offer(candidates, pair, new)
    return _Found(names, candidates, anchors)


def _corroborated(a: Candidate, b: Candidate) -> Candidate:
    score = max(a.score, b.score) + _SECOND_WITNESS * min(a.score, b.score)
    return Candidate(score, COMPOSITE, f"{a.evidence}; {b.evidence}")


def _doubt_ambiguous(candidates: Candidates) -> Candidates:
    """A name that is as similar to several is likely to mean none of them."""
    scores = defaultdict(list)
    for pair, candidate in candidates.items():
        for end in enumerate(pair):
            scores[end].append(candidate.score)

    def doubted(pair: tuple[int, int], own: Candidate) -> Candidate:
        rivals = (
            sum(score > own.score - _CLOSE_RIVAL for score in scores[end])
            for end in enumerate(pair)
        )
        is_ambiguous = own.justification == SIMILAR and max(rivals) > 1
        return own._replace(score=own.score - _RIVALRY) if is_ambiguous else own

    return {pair: doubted(pair, candidate) for pair, candidate in candidates.items()}


def _confidence(score: float) -> float:
    """Turn a score into a confidence, from 0.5 when barely accepted towards 1. It ranks mappings,
    and is no probability.
    """
    return round(1 - 0.5 * exp(-6 * (score - _ACCEPTED)), 4)


def _subsumptions(
    source: Ontology, target: Ontology, left: list[Name], right: list[Name]
) -> Iterator[Mapping]:
    found = [(a, b, NARROWER, a, b) for a, b in narrower_names(left, right)]
    found += [(a, b, BROADER, b, a) for b, a in narrower_names(right, left)]
    for a, b, relation, narrow, broad in found:
        evidence = f"{narrow.text!r} names a kind of {broad.text!r}"
        yield Mapping(
            source.iris[a.entity],
            target.iris[b.entity],
            relation,
            _SUBSUMPTION_CONFIDENCE,
            EQUAL,
            evidence,
        )

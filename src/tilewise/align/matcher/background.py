"""Candidates by reference: one entity cites the other, or a third ontology's entity meets both."""

import re
from collections import defaultdict
from itertools import product

from tilewise.align.matcher.equal import equal_names
from tilewise.align.matcher.names import (
    EQUAL,
    REFERRED,
    Candidate,
    Candidates,
    Name,
    names_of,
    offer,
)
from tilewise.align.ontology import CLASS, Ontology
from tilewise.align.words import content, normalise

_SAME_IRI, _CITED, _CITED_BY_NAME, _MEDIATED = 2.0, 0.97, 0.9, 0.9


def _identifier(reference: str) -> str:
    """`MA:0000358` and `http://example.org/mouse#MA_0000358` name one entity."""
    tail = re.split("[#/]", reference)[-1]
    return (
        tail.replace(":", "_").lower()
        if re.fullmatch(r"[A-Za-z]\w*[:_]\w*\d\w*", tail)
        else reference
    )


def _cited(citing: Ontology, other: Ontology) -> dict[tuple[int, int], str]:
    """Find the entities of `other` that those of `citing` refer to, with the reference."""
    if not any(citing.xrefs):
        return {}
    index = {_identifier(iri): entity for entity, iri in enumerate(other.iris)}
    return {
        (entity, index[key]): xref
        for entity, xrefs in enumerate(citing.xrefs)
        for xref in xrefs
        if (key := _identifier(xref)) in index
    }


def direct_references(source: Ontology, target: Ontology) -> Candidates:
    references = _cited(source, target) | {
        (s, t): x for (t, s), x in _cited(target, source).items()
    }
    candidates = {
        (s, t): Candidate(_CITED, REFERRED, f"cross-reference {xref}")
        for (s, t), xref in references.items()
        if source.is_property(s) == target.is_property(t)
    }
    number = {iri: t for t, iri in enumerate(target.iris)}
    for s, iri in enumerate(source.iris):
        if iri in number:
            candidates[s, number[iri]] = Candidate(_SAME_IRI, EQUAL, "same IRI")
    return candidates


def mediated(
    mediator: Ontology, sides: tuple[Ontology, Ontology], names: tuple[list[Name], list[Name]]
) -> Candidates:
    lookup = names_of(mediator) + _names_in_references(mediator)
    left, right = (_ties(mediator, lookup, *side) for side in zip(sides, names, strict=True))
    candidates: Candidates = {}
    for middle in sorted(left.keys() & right.keys()):
        evidence = f"both match {mediator.label(middle)!r} ({mediator.iris[middle]})"
        for (s, to_source), (t, to_target) in product(left[middle].items(), right[middle].items()):
            if sides[0].is_property(s) == sides[1].is_property(t):
                score = _MEDIATED * to_source * to_target
                offer(candidates, (s, t), Candidate(score, REFERRED, evidence))
    return candidates


def _names_in_references(mediator: Ontology) -> list[Name]:
    """Some sources are cited by name, as in `galen:Liver`."""
    return [
        Name(entity, CLASS, tuple(words), _CITED_BY_NAME, "", xref)
        for entity, xrefs in enumerate(mediator.xrefs)
        for xref in xrefs
        if (match := re.fullmatch(r"\w+:([^\W\d]{3}[^\d/]*(?:_\d\d?)?)", xref))
        if (words := content(normalise(match[1])))
    ]


def _ties(
    mediator: Ontology, names: list[Name], side: Ontology, side_names: list[Name]
) -> dict[int, dict[int, float]]:
    """Say, for each of the mediator's entities, how surely it is each of the side's."""
    scores = {pair: min(found.score, 1.0) for pair, found in equal_names(names, side_names).items()}
    references = [*_cited(mediator, side), *((m, e) for e, m in _cited(side, mediator))]
    # Where a curator has spoken, a mere likeness of names adds nothing.
    middles, entities = {m for m, _ in references}, {e for _, e in references}
    ties: dict[int, dict[int, float]] = defaultdict(dict)
    for (middle, entity), score in scores.items():
        if middle not in middles and entity not in entities:
            ties[middle][entity] = score
    for middle, entity in references:
        ties[middle][entity] = 1.0
    return ties

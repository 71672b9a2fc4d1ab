"""Candidates with similar names, among the entities that have no anchor, from an index of words."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import numpy as np

from tilewise.align.matcher.likeness import Likeness, Vocabulary
from tilewise.align.matcher.names import SIMILAR, Candidate, Candidates, Name, offer, trust
from tilewise.align.matcher.thesaurus import alike_words, learn
from tilewise.align.ontology import Ontology

_MOST_WORDS = 12  # Longer names are formulas or sentences.
_MOST_POSTINGS = 300  # A commoner word leads to no candidates, though it counts in their scores.
_SHORTLIST, _LEAST_OVERLAP = 8, 0.25
_LEAST_SCORE = 0.5


def similar_names(
    sides: tuple[Ontology, Ontology], names: tuple[list[Name], list[Name]], anchors: dict[int, int]
) -> Candidates:
    if len(names[0]) > len(names[1]):  # Looking up costs more than indexing.
        mirrored = similar_names(sides[::-1], names[::-1], {t: s for s, t in anchors.items()})
        return {(s, t): candidate for (t, s), candidate in mirrored.items()}

    ours, theirs = _split_compounds(
        [[n for n in side if len(n.words) <= _MOST_WORDS] for side in names]
    )
    left, right = Vocabulary(sides[0], ours), Vocabulary(sides[1], theirs)
    anchored = set(anchors.values())
    sources = [name for name in ours if name.entity not in anchors]
    targets = [name for name in theirs if name.entity not in anchored]

    across = [left.names.get(s, [])[:1] + right.names.get(t, [])[:1] for s, t in anchors.items()]
    swaps, omissions = learn([*left.names.values(), *right.names.values(), *across])
    wanted, offered = (
        {word for name in side for word in name.words} for side in (sources, targets)
    )
    alike = alike_words(wanted, offered, swaps, [left.labels, right.labels])
    likeness = Likeness(left, right, alike, omissions)

    candidates: Candidates = {}
    for a, b in _shortlists(sources, targets, likeness):
        if a.family == b.family and (score := likeness(a, b) * trust(a, b)) >= _LEAST_SCORE:
            evidence = "similar names: {!r} and {!r}".format(*sorted([a.text, b.text], key=len))
            offer(candidates, (a.entity, b.entity), Candidate(score, SIMILAR, evidence))
    return candidates


def _shortlists(
    sources: list[Name], targets: list[Name], likeness: Likeness
) -> Iterator[tuple[Name, Name]]:
    """List each source with the few targets that share the greatest part of their weight with
    it."""
    weights, index = likeness.weights, defaultdict(list)
    for i, name in enumerate(targets):
        for word in set(name.words):
            index[word].append(i)
    sizes = np.array([sum(map(weights.__getitem__, name.words)) for name in targets])
    overlaps = np.zeros(len(targets))

    @cache
    def postings(word: str) -> np.ndarray:
        found = (index.get(other, []) for other in likeness.alike[word])
        return np.array(
            sorted({i for some in found if len(some) <= _MOST_POSTINGS for i in some}), int
        )

    for name in sources:
        for word in name.words:
            overlaps[postings(word)] += weights[word]
        hits = np.concatenate([postings(word) for word in name.words])
        # The common words are not looked up, and get the benefit of the doubt.
        common = sum(
            weights[word] for word in name.words if len(index.get(word, ())) > _MOST_POSTINGS
        )
        shares = (overlaps[hits] + common) / (
            sum(map(weights.__getitem__, name.words)) + sizes[hits]
        )
        overlaps[hits] = 0
        hopeful = np.flatnonzero(shares > _LEAST_OVERLAP)
        ranked = hits[
            hopeful[np.argsort(-shares[hopeful], kind="stable")[: _SHORTLIST * len(name.words)]]
        ]
        yield from ((name, targets[i]) for i in list(dict.fromkeys(ranked.tolist()))[:_SHORTLIST])


def _split_compounds(sides: list[list[Name]]) -> list[list[Name]]:
    """Write "hindlimb" as two words, if some name does."""
    vocabulary = {word for side in sides for name in side for word in name.words}
    neighbours = {pair for side in sides for name in side for pair in pairwise(name.words)}
    splits = sorted(
        (a, b) for a, b in neighbours if a + b in vocabulary and min(len(a), len(b)) > 2
    )
    halves = {a + b: (a, b) for a, b in splits if a.isalpha()}

    def split(name: Name) -> Name:
        if halves.keys().isdisjoint(name.words):
            return name
        return name._replace(
            words=tuple(half for word in name.words for half in halves.get(word, [word]))
        )

    return [list(map(split, side)) for side in sides]

"""An ontology's names as the matcher sees them, and the candidates that it builds from them."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from tilewise.align import ontology
from tilewise.align.ontology import Ontology
from tilewise.align.words import content

# How a candidate was found, in the words of the SEMAPV vocabulary
EQUAL, SIMILAR = "LexicalMatching", "LexicalSimilarityThresholdMatching"
REFERRED, COMPOSITE = "BackgroundKnowledgeBasedMatching", "CompositeMatching"

_WEIGHTS = {
    ontology.LABEL: 1.0,
    ontology.LOCAL_NAME: 1.0,
    ontology.EXACT: 0.95,
    ontology.RELATED: 0.9,
    ontology.NARROW: 0.75,
    ontology.BROAD: 0.7,
}
_AMBIGUOUS, _ABBREVIATION = 0.9, 0.85  # Further factors for a synonym
_OTHER_LANGUAGE, _FALSE_FRIEND, _REVERSED = 0.9, 0.6, 0.5  # Factors for two names
_DIRECTED = re.compile(r"(?<![a-z])(of|to|from|by|into|versus)(?![a-z])")
_AUXILIARIES = frozenset({"has", "have", "is", "was", "a", "an", "the"})


class Name(NamedTuple):
    entity: int
    family: str  # Only entities of one family match. Concepts are in that of classes.
    words: tuple[str, ...]
    weight: float
    language: str
    text: str
    entity_languages: frozenset[str] = frozenset()


class Candidate(NamedTuple):
    score: float
    justification: str
    evidence: str


Candidates = dict[tuple[int, int], Candidate]


def names_of(side: Ontology) -> list[Name]:
    names = []
    for entity, kind in enumerate(side.kinds):
        is_property, seen = side.is_property(entity), set()
        family = kind if is_property else ontology.CLASS
        languages = _primary_languages(*side.languages[entity])
        columns = side.words, side.name_types, side.languages, side.names
        for spelling, name_type, language, text in zip(*(c[entity] for c in columns), strict=True):
            # "Author of" and "has author" point opposite ways, so a property keeps its "of".
            words = tuple(
                [w for w in spelling.split() if w not in _AUXILIARIES]
                if is_property
                else content(spelling)
            )
            is_code = name_type == ontology.LOCAL_NAME and sum(map(str.isdigit, text)) > 3
            if words and words not in seen and not is_code:
                seen.add(words)
                names.append(
                    Name(entity, family, words, _WEIGHTS[name_type], language[:2], text, languages)
                )

    bearers = Counter(name.words for name in names)
    for i, name in enumerate(names):
        if name.weight < 1:
            factor = _AMBIGUOUS if bearers[name.words] > 1 else 1
            factor *= _ABBREVIATION if len(name.text) < 8 and name.text.isupper() else 1
            names[i] = name if factor == 1 else name._replace(weight=name.weight * factor)
    return names


@cache
def _primary_languages(*tags: str) -> frozenset[str]:
    return frozenset(tag[:2] for tag in tags)


def is_mark(word: str) -> bool:
    """Tell whether a word is a number, letter or sign, which tells the members of a series
    apart."""
    return len(word) == 1 or not word[0].isalpha()


def trust(a: Name, b: Name) -> float:
    """Say how far the likeness of two names speaks for their entities."""
    factor = 1.0
    if a.language and b.language and a.language != b.language:
        # If both entities are named in one language, those are the names to go by.
        factor = (
            _OTHER_LANGUAGE if a.entity_languages.isdisjoint(b.entity_languages) else _FALSE_FRIEND
        )
    if a.words != b.words and sorted(a.words) == sorted(b.words) and _are_reversed(a, b):
        factor *= _REVERSED
    return a.weight * b.weight * factor


def _are_reversed(a: Name, b: Name) -> bool:
    """Tell whether two names have the same words in reverse, as "history of art" and "art of
    history" do, or "1 3" and "3 1".
    """
    links = [_DIRECTED.findall(name.text.lower()) for name in (a, b)]
    numbers = [[word for word in name.words if word[0].isdigit()] for name in (a, b)]
    turned = links[0] and links[0] == links[1] and a.words[-1] != b.words[-1]
    return bool(turned or (links[0] == links[1] == ["to"]) or numbers[0] != numbers[1])


def offer(candidates: Candidates, pair: tuple[int, int], candidate: Candidate) -> None:
    if pair not in candidates or candidate.score > candidates[pair].score:
        candidates[pair] = candidate


def one_to_one(scored: Iterable[tuple[float, int, int]]) -> dict[int, int]:
    """Give each source at most one target, taking the best pairs first."""
    chosen: dict[int, int] = {}
    taken = set()
    for _, s, t in sorted(scored, key=lambda entry: (-entry[0], entry[1:])):
        if s not in chosen and t not in taken:
            chosen[s] = t
            taken.add(t)
    return chosen

"""Candidates in which one name shortens some of the other's words to their initials."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tilewise.align.matcher.names import SIMILAR, Candidate, Candidates, Name, offer, trust

_CAPITALS = re.compile(r"(?<![A-Z])[A-Z]{2,4}(?![a-z])|(?<![A-Za-z])[A-Z](?=\d)")
_LIKENESS = 0.8
_MOST_WORDS = 6


def abbreviated_names(sources: list[Name], targets: list[Name]) -> Candidates:
    """Match names such as "EU member" and "member of the European Union". A bare abbreviation
    proves too little.
    """
    candidates: Candidates = {}
    for a, b in [
        *_expansions(sources, targets),
        *((a, b) for b, a in _expansions(targets, sources)),
    ]:
        evidence = f"abbreviation: {a.text!r} and {b.text!r}"
        offer(
            candidates, (a.entity, b.entity), Candidate(_LIKENESS * trust(a, b), SIMILAR, evidence)
        )
    return candidates


def _expansions(short: list[Name], long: list[Name]) -> Iterator[tuple[Name, Name]]:
    index = defaultdict(list)
    for name in short:
        for capitals in _CAPITALS.findall(name.text) if 1 < len(name.words) < _MOST_WORDS else ():
            rest = tuple(sorted(word for word in name.words if word != capitals.lower()))
            if len(rest) == len(name.words) - 1 and any(len(word) > 3 for word in rest):
                index[capitals.lower(), rest].append(name)
    known = {capitals for capitals, _ in index}
    for name in long:
        words = name.words
        if len(words) <= _MOST_WORDS:
            initials = "".join([word[0] if len(word) > 2 else " " for word in words])
            for start in range(len(words)):
                for stop in range(start + 1, len(words) + 1):
                    if initials[start:stop] in known:
                        key = initials[start:stop], tuple(sorted(words[:start] + words[stop:]))
                        yield from (
                            (a, name) for a in index.get(key, ()) if a.family == name.family
                        )

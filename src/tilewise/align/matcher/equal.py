"""Candidates whose names are the same, but for spacing, inflection or the order of words."""

from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from Stemmer import Stemmer

from tilewise.align.matcher.names import EQUAL, Candidate, Candidates, Name, offer, trust

_MOST_BEARERS = 30  # A name that more entities share, such as a chemical formula, identifies none.
_PER_FURTHER_NAME, _FURTHER_NAMES = 0.01, 3


def _spelling(name: Name) -> str:
    return name.text.casefold().replace("_", " ")


def _letters(name: Name) -> str:
    """Numbers stay apart: "1 2" is not "12"."""
    return "".join([word + " " if word[0].isdigit() else word for word in name.words])


def _bag(name: Name) -> str:
    return " ".join(sorted(name.words))


def _stems(name: Name) -> str:
    """Stem a name in a language other than English, whose plurals `words` does not know."""
    stemmer = _stemmer(name.language)
    return " ".join([name.language, *stemmer.stemWords(name.words)]) if stemmer else ""


@cache
def _stemmer(language: str) -> Any:
    with suppress(KeyError):
        return Stemmer(language) if language not in ("", "en") else None


_KEYS: list[tuple[Callable[[Name], str], float]] = [
    (_spelling, 1.0),
    (_letters, 0.98),
    (_bag, 0.96),
    (_stems, 0.88),
]


def equal_names(sources: list[Name], targets: list[Name]) -> Candidates:
    candidates: Candidates = {}
    shared: Counter[tuple[int, int]] = Counter()
    for key, likeness in _KEYS:
        index: dict[str, tuple[list[Name], list[Name]]] = defaultdict(lambda: ([], []))
        for name in targets:
            index[key(name)][1].append(name)
        index.pop("", None)
        for name in sources if index else ():
            if bearers := index.get(key(name)):
                bearers[0].append(name)
        for left, right in index.values():
            if max(len(left), len(right)) > _MOST_BEARERS:
                continue
            for a, b in ((a, b) for a in left for b in right if a.family == b.family):
                evidence = (
                    f"same {'name' if key is _spelling else 'words'}: {a.text!r} and {b.text!r}"
                )
                offer(
                    candidates,
                    (a.entity, b.entity),
                    Candidate(likeness * trust(a, b), EQUAL, evidence),
                )
                shared[a.entity, b.entity] += key is _bag

    for pair, count in shared.items():
        if count > 1:
            score, justification, evidence = candidates[pair]
            score += _PER_FURTHER_NAME * min(count - 1, _FURTHER_NAMES)
            candidates[pair] = Candidate(score, justification, f"{evidence}, and {count - 1} more")
    return candidates

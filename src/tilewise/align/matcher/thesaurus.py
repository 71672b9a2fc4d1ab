"""Which words can stand for each other, learnt from the two ontologies themselves.

If one entity is called both "renal artery" and "kidney artery", the two words may be swapped; but
not if as many different entities are told apart by just those words. Words with one root, or one
slip of the pen apart, are alike as well.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import combinations

from tilewise.align.matcher.names import Name, is_mark

_SEEN_ONCE, _ALIKE = 0.6, 0.9
_TRUSTED_NAME = 0.8
_MOST_NAMES = 12  # Of one entity, since every two are compared
_SHORTEST_ROOT, _SHORTEST_MISSPELT = 4, 7

Alike = dict[str, dict[str, float]]


def learn(synonymous: Iterable[list[Name]]) -> tuple[Counter[frozenset[str]], Counter[str]]:
    """Count, in groups of names that mean the same, how often two words swap and how often one is
    left out.
    """
    swaps, omissions = Counter[frozenset[str]](), Counter[str]()
    for names in (names for names in synonymous if len(names) > 1):
        bags = dict.fromkeys(
            frozenset(n.words) for n in names[:_MOST_NAMES] if n.weight > _TRUSTED_NAME
        )
        for difference in {
            difference
            for a, b in combinations(bags, 2)
            if len(difference := a ^ b) == 1 or (len(difference) == 2 and len(a) == len(b))
        }:
            if len(difference) == 2:
                swaps[difference] += 1
            else:
                omissions.update(difference)
    return swaps, omissions


def alike_words(
    wanted: set[str], offered: set[str], swaps: Counter[frozenset[str]], labels: list[list[Name]]
) -> Alike:
    """Say, for each wanted word, how well the offered ones can stand for it. `labels` is by
    ontology.
    """
    alike: Alike = {word: {} for word in wanted}
    useful = [
        (a, b, count)
        for (one, other), count in swaps.items()
        for a, b in [(one, other), (other, one)]
        if a in wanted and b in offered and not (is_mark(a) and is_mark(b))
    ]
    frames = _frames(labels, {word for a, b, _ in useful for word in (a, b)})
    for a, b, count in useful:
        if count > len(frames[a] & frames[b]):
            alike[a][b] = _ALIKE if count > 1 else _SEEN_ONCE
    for a, b in [*_with_one_root(wanted, offered), *_misspelt(wanted - offered, offered - wanted)]:
        alike[a][b] = _ALIKE
    for word in wanted:
        alike[word][word] = 1.0
    return alike


def _frames(
    labels: list[list[Name]], words: set[str]
) -> dict[str, set[tuple[int, frozenset[str]]]]:
    """Return, for each of the words, what remains of the labels that hold it."""
    frames = defaultdict(set)
    for side, names in enumerate(labels):
        for name in names:
            for word in words.intersection(name.words):
                frames[word].add((side, frozenset(name.words) - {word}))
    return frames


def _with_one_root(wanted: set[str], offered: set[str]) -> Iterable[tuple[str, str]]:
    """Find words that are the same but for a short ending, as "cerebellum" and "cerebellar" are."""

    def stems(word: str, longest_ending: int) -> list[str]:
        ends = range(max(len(word) - longest_ending, _SHORTEST_ROOT), len(word) + 1)
        return [] if is_mark(word) else [word[:end] for end in ends]

    for a, b in _meeting(wanted, offered, lambda word: stems(word, 4)):
        root = max(end for end in range(len(a) + 1) if b.startswith(a[:end]))
        if min(len(a), len(b)) - root <= 2 and max(len(a), len(b)) - root < root:
            yield a, b


def _misspelt(wanted: set[str], offered: set[str]) -> Iterable[tuple[str, str]]:
    """Find words that are one letter apart, but not among the first two, where "ab-" and "ad-" are
    opposites.
    """

    def less_one_letter(word: str) -> list[str]:
        is_long = len(word) >= _SHORTEST_MISSPELT and not is_mark(word)
        return [word[:i] + word[i + 1 :] for i in range(2, len(word) + 1)] if is_long else []

    return _meeting(wanted, offered, less_one_letter)


def _meeting(
    wanted: set[str], offered: set[str], keys: Callable[[str], list[str]]
) -> set[tuple[str, str]]:
    index = defaultdict(list)
    for word in wanted:
        for key in keys(word):
            index[key].append(word)
    return {(a, b) for b in offered for key in keys(b) for a in index.get(key, ())}

"""Which gene sets have more of a group's markers than chance would give them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from math import lgamma
from typing import NamedTuple, Self

import numpy as np

from tilewise.correlate.arithmetic import highest
from tilewise.correlate.interpret.false_discovery import SIGNIFICANT, q_values
from tilewise.correlate.interpret.spellings import spellings
from tilewise.runtime.errors import InputError, counted, quoted

MOST_MARKERS = 500  # In a large cohort half of all features are significant, which says nothing.


class Enriched(NamedTuple):
    set: str
    size: int  # Its genes among those tested
    overlap: int  # Those of them that are markers
    p_value: float
    q_value: float


class GeneSets(NamedTuple):
    """These are sets from one file, matched to the features. Several may be of one gene."""

    genes: np.ndarray  # Each feature's, or -1 if it names none
    members: dict[str, np.ndarray]  # The genes of each set that has any
    description: str  # Of how much matched

    @classmethod
    def match(
        cls, sets: Mapping[str, Collection[str]], ids: Sequence[str], symbols: Sequence[str]
    ) -> Self:
        """Go by the features' ids or symbols, in whichever spelling finds the most."""
        spelt = {gene: gene.casefold() for gene in set[str]().union(*sets.values())}
        listed = {*spelt.values()}
        how, keys = max(spellings(ids, symbols), key=lambda way: len(listed.intersection(way[1])))
        numbers = {key: i for i, key in enumerate(dict.fromkeys(filter(None, keys)))}
        number_of = {gene: numbers.get(key, -1) for gene, key in spelt.items()}.__getitem__
        members = {
            name: np.fromiter(found, int)
            for name, genes in sets.items()
            if (found := {*map(number_of, genes)} - {-1})
        }
        genes = np.array([numbers.get(key, -1) for key in keys])
        if not members:
            first = next((gene for genes in sets.values() for gene in genes), "")
            raise InputError(
                f"none of its genes, such as {quoted(first)}, is among the features, such as "
                f"{quoted(ids[0])}; use sets with that kind of id, or give the matrix its symbols"
            )
        description = (
            f"{len(listed & numbers.keys()):,} of its {counted(len(listed), 'gene')} match a "
            f"feature's {how}, in {len(members):,} of {counted(len(sets), 'set')}"
        )
        return cls(genes, members, description)


def enrich(collections: Iterable[GeneSets], t: np.ndarray, q: np.ndarray) -> list[Enriched]:
    """Test each set for the significantly higher features of one group, against all that were
    tested, by the hypergeometric distribution. The likeliest set to be real is first."""
    markers, found = highest(np.where(q <= SIGNIFICANT, t, 0), MOST_MARKERS), []
    for sets in collections:
        is_tested, is_marker = np.zeros((2, sets.genes.max() + 2), int)  # The last is for -1.
        is_tested[sets.genes[~np.isnan(t)]] = is_marker[sets.genes[markers]] = 1
        tail = _tails(int(is_tested[:-1].sum()), int(is_marker[:-1].sum()))
        genes = np.concatenate([*sets.members.values()])
        starts = np.cumsum([0, *map(len, sets.members.values())])[:-1]
        sizes, overlaps = (np.add.reduceat(mark[genes], starts) for mark in (is_tested, is_marker))
        counted_sets = zip(sets.members, sizes.tolist(), overlaps.tolist(), strict=True)
        found += [(name, n, both, tail(n)[both]) for name, n, both in counted_sets if n]
    found.sort(key=lambda row: row[3])
    qs = q_values(np.array([row[3] for row in found]))
    return [Enriched(*row, q) for row, q in zip(found, qs.tolist(), strict=True)]


def _tails(genes: int, markers: int) -> Callable[[int], list[float]]:
    """Give, for a set's size, the chance of each overlap or a larger one."""
    log_factorial = np.array([*map(lgamma, range(1, genes + 2))])

    def log_choose(n: int, k: np.ndarray | int) -> np.ndarray:
        return np.asarray(log_factorial[n] - log_factorial[k] - log_factorial[n - k])

    @cache
    def tail(size: int) -> list[float]:
        least = max(size + markers - genes, 0)
        overlaps = np.arange(least, min(size, markers) + 1)
        ways = log_choose(markers, overlaps) + log_choose(genes - markers, size - overlaps)
        chances = np.exp(ways - log_choose(genes, size))[::-1].cumsum()[::-1]
        return [1.0] * (least + 1) + np.minimum(chances[1:], 1).tolist()

    return tail

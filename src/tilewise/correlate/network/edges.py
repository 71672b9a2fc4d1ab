"""Lists of undirected pairs, and the exact choice of the strongest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

_LOW_HALF = (1 << 32) - 1


@dataclass(frozen=True)
class Edges:
    """Each pair is listed once, by the numbers of its two vectors."""

    first: np.ndarray
    second: np.ndarray
    value: np.ndarray
    overlap: np.ndarray
    deviate: np.ndarray  # Kendall's normal deviate; the other methods test `value` itself.

    @classmethod
    def none(cls) -> Self:
        return cls(*(np.empty(0, kind) for kind in (np.int32, np.int32, float, np.int32, float)))

    @classmethod
    def join(cls, lists: Sequence["Edges"]) -> Self:
        columns = (vars(edges).values() for edges in [cls.none(), *lists])
        return cls(*map(np.concatenate, zip(*columns, strict=True)))

    def __len__(self) -> int:
        return len(self.value)

    def __getitem__(self, which: np.ndarray | slice) -> "Edges":
        if isinstance(which, np.ndarray) and which.dtype == bool:
            which = np.flatnonzero(which)  # Once, for all the columns
        return Edges(*(column[which] for column in vars(self).values()))


def strength(values: np.ndarray | float) -> np.ndarray:
    """Return the absolute value to 12 decimals, lest rounding errors decide between equals."""
    return np.asarray(np.rint(np.abs(values) * 1e12), np.int64)


def by_strength(edges: Edges) -> Edges:
    """Sort the strongest first. Equals are in input order, as seen from either end."""
    low, high = np.minimum(edges.first, edges.second), np.maximum(edges.first, edges.second)
    keys = -strength(edges.value)
    order = np.argsort(keys)
    # Sorting on several keys is slow, and only the equals need it.
    same = np.diff(keys[order]) == 0
    tied = np.flatnonzero(np.r_[same, False] | np.r_[False, same]) if same.any() else order[:0]
    equals = order[tied]
    equals = equals[np.argsort(low[equals].astype(np.int64) << 32 | high[equals])]
    order[tied] = equals[np.argsort(keys[equals], kind="stable")]
    return Edges(low, high, edges.value, edges.overlap, edges.deviate)[order]


def top_rows(edges: Edges, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the first `k` edges of each vector, as the vector and the edge's place in `edges`."""
    ends = np.stack([edges.first, edges.second], dtype=np.int64)
    ends <<= 32
    ends |= np.arange(len(edges))
    rows = ends.ravel()
    rows.sort()
    sources = (rows >> 32).astype(np.int32)
    among_first = np.ones(len(rows), bool)
    among_first[k:] = sources[k:] != sources[:-k]
    return sources[among_first], rows[among_first] & _LOW_HALF


def keep_top(edges: Edges, k: int) -> tuple[Edges, np.ndarray, np.ndarray]:
    """Keep the edges among the first `k` of either end, and return them with their `top_rows`."""
    sources, places = top_rows(edges, k)
    chosen = np.zeros(len(edges), bool)
    chosen[places] = True
    return edges[chosen], sources, (np.cumsum(chosen, dtype=np.int32) - 1)[places]


def strongest(edges: Edges, k: int | None) -> Edges:
    """Keep those among the `k` strongest of either end, or all, in order of strength."""
    return by_strength(edges) if k is None else keep_top(by_strength(edges), k)[0]


class Candidates(NamedTuple):
    """A tile's vectors are numbered through its left block, and on through any other."""

    edges: Edges
    histogram: np.ndarray

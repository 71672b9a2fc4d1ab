"""A network's edges, chosen from the tiles' candidates and tested."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from tilewise.correlate.measures.measure import Measure
from tilewise.correlate.measures.tiling import block_pairs
from tilewise.correlate.network.edges import (
    Candidates,
    Edges,
    by_strength,
    keep_top,
    strongest,
)
from tilewise.correlate.network.selection import Selection
from tilewise.correlate.network.significance import BINS, p_values, q_values, support
from tilewise.runtime.threads import ordered_map, slices

_SPARE_EDGES = 1 << 20


@dataclass(frozen=True)
class Network:
    """Its table has a row for each of `places`, seen from that end which is in `sources`."""

    edges: Edges
    p_values: np.ndarray
    q_values: np.ndarray
    order: np.ndarray  # The places of the edges, the best supported first
    sources: np.ndarray
    places: np.ndarray
    tested: int  # The pairs that had a value, kept or not

    def columns(self, sources: np.ndarray, places: np.ndarray) -> dict[str, np.ndarray]:
        """Return the table's columns for these rows, with the nodes as numbers."""
        return {
            "source": sources,
            "target": self.edges.first[places] + self.edges.second[places] - sources,
            "value": self.edges.value[places],
            "p_value": self.p_values[places],
            "q_value": self.q_values[places],
            "overlap": self.edges.overlap[places],
            "rank": self._ranks[places],
        }

    @cached_property
    def _ranks(self) -> np.ndarray:
        ranks = np.empty(len(self.edges), np.int32)
        ranks[self.order] = np.arange(1, len(self.edges) + 1, dtype=np.int32)
        return ranks


def merge_candidates(
    candidates_of: Callable[[int, int], Candidates],
    spans: list[slice],
    length: int,
    measure: Measure,
    selection: Selection,
    threads: int,
) -> Network:
    """Make a network of the blocks at `spans`, asking for the candidates of one tile at a time."""
    edges, histogram = _gather(candidates_of, spans, selection)
    edges = by_strength(edges)
    if selection.top_k:
        edges, sources, places = keep_top(edges, selection.top_k)

    batches = (edges[batch] for batch in slices(len(edges), 1 << 16))
    p = np.concatenate([[], *ordered_map(partial(p_values, measure=measure), batches, threads)])
    ascending, q = np.argsort(p, kind="stable"), np.empty_like(p)
    q[ascending] = q_values(p[ascending], histogram, length)
    order = np.argsort(support(p, edges.overlap), kind="stable")
    if not selection.top_k:
        sources, places = edges.first[order], order
    return Network(edges, p, q, order, sources, places, int(histogram.sum()))


def _gather(
    candidates_of: Callable[[int, int], Candidates], spans: list[slice], selection: Selection
) -> Candidates:
    held, total = [], np.zeros((2, BINS), np.int64)
    numbers = np.arange(spans[-1].stop, dtype=np.int32)
    room = selection.most_edges(len(numbers)) + _SPARE_EDGES
    for left, right in block_pairs(len(spans)):
        edges, histogram = candidates_of(left, right)
        in_input = np.r_[numbers[spans[left]], numbers[spans[right]]]
        edges.first[:], edges.second[:] = in_input[edges.first], in_input[edges.second]
        held.append(edges)
        del edges  # So that the list holds the only reference, and can free it
        total += histogram
        selection.check_found(count := sum(map(len, held)))
        if count > room:
            held = [Edges.join(held)]
            held = [strongest(held.pop(), selection.top_k)]
    return Candidates(held[0] if len(held) == 1 else Edges.join(held), total)

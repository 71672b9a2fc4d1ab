"""The pairs of two blocks that may be edges, and a histogram of all their pairs."""

from contextlib import ExitStack
from threading import Lock

import numpy as np

from tilewise.correlate.measures.measure import Measure
from tilewise.correlate.measures.vectors import Vectors
from tilewise.correlate.network.edges import Candidates, Edges, strength, strongest
from tilewise.correlate.network.histogram import histogram
from tilewise.correlate.network.panels import Comparison, Nodes, Panel
from tilewise.correlate.network.selection import Selection
from tilewise.correlate.network.significance import BINS
from tilewise.correlate.network.thresholds import Thresholds, passing
from tilewise.runtime.progress import Progress
from tilewise.runtime.threads import blas_threads, ordered_map

_SPARE_EDGES = 1 << 21  # Gathered between two clear-outs


def find_candidates(
    measure: Measure,
    left: Vectors,
    right: Vectors,
    selection: Selection,
    min_overlap: int,
    threads: int,
) -> Candidates:
    """Find the pairs of two blocks that may be edges, with their exact values."""
    values = left.vectors() if left == right else _stacked(left, right)
    nodes = Nodes(values, measure, min_overlap, threads)
    thresholds = Thresholds.of(selection, len(values), nodes.error)
    rows, columns = nodes.panels(slice(0, left.width)), nodes.panels(slice(left.width, len(values)))
    pairs = _from_the_diagonal(rows) if left == right else _askew(rows, columns)
    locks = {panel: Lock() for panel in rows + columns}

    def run(pair: tuple[Panel, Panel]) -> Candidates:
        found = nodes.compare(*pair)
        sizes = found.values.astype(np.float32, copy=False)
        with ExitStack() as held:  # The earlier panel first, so no two threads wait for each other
            for panel in dict.fromkeys(pair):
                held.enter_context(locks[panel])
            i, j = passing(thresholds, sizes, pair[0].numbers, pair[1].numbers)
        counts = histogram(found, nodes.length, nodes.error)
        return Candidates(_edges(found, pair, i, j, nodes.length), counts)

    pool, total = _Pool(nodes, thresholds, selection), np.zeros((2, BINS), np.int64)
    progress = Progress("comparing", len(pairs))
    with blas_threads(1):  # Each of our threads multiplies panels of its own.
        for found in ordered_map(run, pairs, threads):
            pool.add(found.edges)
            selection.check_found(sum(map(len, pool.final)))
            total += found.histogram
            progress.advance(1)
    return Candidates(pool.close(), total)


def _stacked(left: Vectors, right: Vectors) -> np.ndarray:
    """Load one block at a time, so that there are never two copies of both."""
    values = np.empty((left.width + right.width, left.length))
    values[: left.width] = left.vectors()
    values[left.width :] = right.vectors()
    return values


class _Pool:
    """It holds the pairs that have passed, and now and then drops those that fell behind."""

    def __init__(self, nodes: Nodes, thresholds: Thresholds, selection: Selection) -> None:
        self.nodes, self.thresholds, self.least = (
            nodes,
            thresholds,
            strength(selection.min_abs or 0),
        )
        self.final: list[Edges] = []  # Without top_k, no pair can fall behind.
        self.pending: list[Edges] = []
        self.added = 0

    def add(self, edges: Edges) -> None:
        self.pending.append(edges)
        self.added += len(edges)
        if self.added < _SPARE_EDGES:
            return
        kept, k, self.added = self._selected(), self.thresholds.k, 0
        if not k:
            self.final.append(self._exact(kept))
        elif len(kept) > k * len(self.nodes.values):  # Thresholds cannot part near equals.
            self.pending.append(strongest(self._exact(kept), k))
        else:
            self.pending.append(kept)

    def close(self) -> Edges:
        last = self._exact(self._selected())
        return Edges.join([*self.final, last]) if self.final else last

    def _selected(self) -> Edges:
        kept = []
        while self.pending:
            kept.append(self.thresholds.select(self.pending.pop(0)))
        return Edges.join(kept)

    def _exact(self, edges: Edges) -> Edges:
        self.nodes.make_exact(edges)
        return edges[strength(edges.value) >= self.least] if self.least else edges


def _from_the_diagonal(panels: list[Panel]) -> list[tuple[Panel, Panel]]:
    """List each pair once, in an order that raises all thresholds early and keeps threads apart."""
    return [
        pair for offset in range(len(panels)) for pair in zip(panels, panels[offset:], strict=False)
    ]


def _askew(rows: list[Panel], columns: list[Panel]) -> list[tuple[Panel, Panel]]:
    return [
        (panel, columns[(i + offset) % len(columns)])
        for offset in range(len(columns))
        for i, panel in enumerate(rows)
    ]


def _edges(
    found: Comparison, pair: tuple[Panel, Panel], i: np.ndarray, j: np.ndarray, length: int
) -> Edges:
    return Edges(
        pair[0].numbers[i],
        pair[1].numbers[j],
        found.values[i, j].astype(np.float64),
        (np.full(len(i), length) if found.overlaps is None else found.overlaps[i, j]).astype("i4"),
        np.zeros(len(i)) if found.deviates is None else found.deviates[i, j],
    )

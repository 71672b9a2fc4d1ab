"""Step 2 of a network: the pairs of two blocks that may be edges, and a tally of all."""

from contextlib import ExitStack
from pathlib import Path
from threading import Lock

import numpy as np

from tilewise.blocks import Block, write_block
from tilewise.correlate.network.edges import Edges, strength, strongest
from tilewise.correlate.network.panels import Comparison, Nodes, Panel
from tilewise.correlate.network.selection import Selection
from tilewise.correlate.network.sieve import Sieve, passing
from tilewise.correlate.network.significance import BINS
from tilewise.correlate.network.tally import tally
from tilewise.parallel import ordered_map
from tilewise.progress import Progress

_SPARE_EDGES = 1 << 21  # Gathered between two clear-outs


def sift_tile(
    name: str,
    left: list[Path],
    right: list[Path],
    vectors: int,
    method: str,
    min_overlap: int,
    selection: Selection,
    edges: Path,
    counts: Path,
    threads: int,
) -> None:
    """`vectors` counts those of all blocks. The tile's own are numbered from 0 through `left`, and
    on through `right` if it is another.
    """
    blocks = [Block.open(*left)] + ([] if left == right else [Block.open(*right)])
    selection.check_size(name, vectors, blocks[0].length)
    nodes = Nodes(_load(blocks), method, min_overlap, threads)
    sieve = Sieve.of(selection, len(nodes.values), nodes.error)
    rows = nodes.panels(slice(0, blocks[0].width))
    columns = nodes.panels(slice(blocks[0].width, len(nodes.values)))
    pairs = _from_the_diagonal(rows) if left == right else _askew(rows, columns)
    locks = {panel: Lock() for panel in rows + columns}

    def run(pair: tuple[Panel, Panel]) -> tuple[Edges, np.ndarray]:
        found = nodes.compare(*pair)
        sizes = found.values.astype(np.float32, copy=False)
        with ExitStack() as held:  # The earlier panel first, so no two threads wait for each other
            for panel in dict.fromkeys(pair):
                held.enter_context(locks[panel])
            i, j = passing(sieve, sizes, pair[0].numbers, pair[1].numbers)
        return _edges(found, pair, i, j, nodes.length), tally(found, nodes.length, nodes.error)

    pool, total = _Pool(nodes, sieve, selection), np.zeros((2, BINS), np.int64)
    progress = Progress("comparing", len(pairs))
    for part, tallied in ordered_map(run, pairs, threads):
        pool.add(part)
        selection.check_found(name, sum(map(len, pool.final)))
        total += tallied
        progress.advance(1)
    pool.close().write(edges)
    write_block(counts, total, np.int64)


class _Pool:
    """The pairs that have passed the sieve, cleared now and then of those that fell behind."""

    def __init__(self, nodes: Nodes, sieve: Sieve, selection: Selection) -> None:
        self.nodes, self.sieve, self.least = nodes, sieve, strength(selection.min_abs or 0)
        self.final: list[Edges] = []  # Without top_k, no pair can fall behind.
        self.pending: list[Edges] = []
        self.added = 0

    def add(self, edges: Edges) -> None:
        self.pending.append(edges)
        self.added += len(edges)
        if self.added < _SPARE_EDGES:
            return
        kept, k, self.added = self._sifted(), self.sieve.k, 0
        if not k:
            self.final.append(self._exact(kept))
        elif len(kept) > k * len(self.nodes.values):  # The bars cannot tell near equals apart.
            self.pending.append(strongest(self._exact(kept), k))
        else:
            self.pending.append(kept)

    def close(self) -> Edges:
        last = self._exact(self._sifted())
        return Edges.join([*self.final, last]) if self.final else last

    def _sifted(self) -> Edges:
        parts = []
        while self.pending:
            parts.append(self.sieve.sift(self.pending.pop(0)))
        return Edges.join(parts)

    def _exact(self, edges: Edges) -> Edges:
        self.nodes.make_exact(edges)
        return edges[strength(edges.value) >= self.least] if self.least else edges


def _load(blocks: list[Block]) -> np.ndarray:
    if len(blocks) == 1:
        return blocks[0].vectors()
    values = np.empty((blocks[0].width + blocks[1].width, blocks[0].length))
    values[: blocks[0].width] = blocks[0].vectors()
    values[blocks[0].width :] = blocks[1].vectors()
    return values


def _from_the_diagonal(panels: list[Panel]) -> list[tuple[Panel, Panel]]:
    """Each pair once, in an order that raises all bars early and keeps threads apart."""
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

"""Step 3 of a network: the edges, chosen from the tiles' pairs and tested."""

import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from tilewise.blocks import Block
from tilewise.correlate.cohort import Cohort
from tilewise.correlate.layout import Layout
from tilewise.correlate.network.edges import Edges, by_strength, strongest, top_rows
from tilewise.correlate.network.output import Network
from tilewise.correlate.network.selection import Selection
from tilewise.correlate.network.significance import p_values, q_values, support
from tilewise.correlate.network.summary import write_summary
from tilewise.errors import counted
from tilewise.parallel import cut, ordered_map

log = logging.getLogger(__name__)

_SPARE_EDGES = 1 << 20


def merge_edges(
    name: str,
    blocks: Path,
    tiles: Path,
    method: str,
    selection: Selection,
    table: Path,
    edge_list: Path,
    summary: Path,
    threads: int,
) -> None:
    cohort = Cohort(blocks)
    edges, tally = _gather(name, cohort.layout, tiles, selection)
    edges = by_strength(edges)
    if selection.top_k:
        sources, places = top_rows(edges, selection.top_k)
        chosen = np.zeros(len(edges), bool)
        chosen[places] = True
        edges, places = edges[chosen], (np.cumsum(chosen, dtype=np.int32) - 1)[places]
    network = _tested(cohort, edges, tally, method, threads)
    if not selection.top_k:
        sources, places = edges.first[network.order], network.order
    with ThreadPoolExecutor(1) as beside:
        written = beside.submit(network.write_table, table, sources, places)
        network.write_edge_list(edge_list, threads)
        write_summary(summary, network, int(tally.sum()))
        written.result()
    log.info(f"{counted(len(edges), 'edge')} of {counted(int(tally.sum()), 'pair')} tested")


def _gather(
    name: str, layout: Layout, tiles: Path, selection: Selection
) -> tuple[Edges, np.ndarray]:
    parts, tallies = [], np.int64(0)
    numbers = np.arange(layout.vectors, dtype=np.int32)
    spans, room = layout.spans, selection.most_edges(layout.vectors) + _SPARE_EDGES
    for left, right in layout.tiles:
        stem = tiles / layout.tile_name(left, right)
        part = Edges.read(stem.with_suffix(".edges.parquet"))
        in_input = np.r_[numbers[spans[left]], numbers[spans[right]]]
        part.first[:], part.second[:] = in_input[part.first], in_input[part.second]
        parts.append(part)
        tallies = tallies + Block.open(stem.with_suffix(".counts.parquet")).read()
        selection.check_found(name, held := sum(map(len, parts)))
        if held > room:
            parts = [Edges.join(parts)]
            parts = [strongest(parts.pop(), selection.top_k)]
    return parts[0] if len(parts) == 1 else Edges.join(parts), np.asarray(tallies)


def _tested(cohort: Cohort, edges: Edges, tally: np.ndarray, method: str, threads: int) -> Network:
    parts = (edges[part] for part in cut(len(edges), 1 << 16))
    p = np.concatenate([[], *ordered_map(lambda part: p_values(part, method), parts, threads)])
    ascending, q = np.argsort(p, kind="stable"), np.empty_like(p)
    q[ascending] = q_values(p[ascending], tally, cohort.layout.length)
    return Network(cohort.ids, edges, p, q, np.argsort(support(p, edges.overlap), kind="stable"))

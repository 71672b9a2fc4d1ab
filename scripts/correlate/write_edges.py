"""Choose the network's edges from the tiles' candidates, test them, and write them."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tilewise.correlate.measures import MEASURES
from tilewise.correlate.network.edges import Candidates
from tilewise.correlate.network.merge import merge_candidates
from tilewise.correlate.network.selection import Selection
from tilewise.correlate.network.summary import summarise
from tilewise.correlate.network.tile import find_candidates
from tilewise.correlate.store.candidates import read_candidates
from tilewise.correlate.store.cohort import Cohort
from tilewise.correlate.store.edges import write_edge_list, write_edge_table
from tilewise.runtime.errors import located
from tilewise.runtime.job import run


def write_edges(
    name: str,
    blocks: Path,
    tiles: list[Path],
    method: str,
    min_overlap: int,
    selection: Selection,
    table: Path,
    edge_list: Path,
    summary: Path,
    threads: int,
) -> None:
    """`tiles` is their folder. Without it they are too light for jobs, and are screened here."""
    cohort, measure = Cohort(blocks), MEASURES[method]
    layout = cohort.layout

    def candidates_of(left: int, right: int) -> Candidates:
        if tiles:
            stem = tiles[0] / layout.tile_name(left, right)
            files = stem.with_suffix(".edges.parquet"), stem.with_suffix(".counts.parquet")
            return read_candidates(*files)
        pair = cohort.blocks[left], cohort.blocks[right]
        return find_candidates(measure, *pair, selection, min_overlap, threads)

    with located(f"{name}: "):
        selection.check_size(layout.vectors, layout.length)
        network = merge_candidates(
            candidates_of, layout.spans, layout.length, measure, selection, threads
        )
    symbols = cohort.names.symbols if cohort.between == "features" else []
    labels = [f"{s} ({i})" if s else i for s, i in zip(symbols, cohort.ids, strict=False)]
    with ThreadPoolExecutor(1) as beside:
        written = beside.submit(write_edge_table, table, network, cohort.ids, symbols)
        write_edge_list(edge_list, network, cohort.ids, symbols, threads)
        summary.write_text(json.dumps(summarise(network, labels or cohort.ids)))
        written.result()


if __name__ == "__main__":
    run(write_edges)

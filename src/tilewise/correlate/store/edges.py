"""A finished network's two files."""

from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from tilewise.correlate.network.merge import Network
from tilewise.io.blocks import PLAIN
from tilewise.runtime.threads import ordered_map, slices

_GROUP_ROWS, _TEXT_ROWS = 1 << 19, 1 << 15


def write_edge_table(path: Path, network: Network, ids: list[str]) -> None:
    rows, sources, places = partial(_rows, network, pa.array(ids)), network.sources, network.places
    options = {**PLAIN, "use_dictionary": ["source", "target"], "store_schema": False}
    with pq.ParquetWriter(path, rows(sources[:0], places[:0]).schema, **options) as writer:
        for group in slices(len(places), _GROUP_ROWS):
            writer.write_batch(rows(sources[group], places[group]))


def write_edge_list(path: Path, network: Network, ids: list[str], threads: int) -> None:
    """Write each pair once, as text. Ids are quoted only if some need it."""
    rows = partial(_rows, network, pa.array(ids))
    plain = not any(mark in "".join(ids) for mark in '"\t\r\n')
    options = pyarrow.csv.WriteOptions(
        include_header=False, delimiter="\t", quoting_style="none" if plain else "needed"
    )

    def text(lines: slice) -> pa.Buffer:
        places, sink = network.order[lines], pa.BufferOutputStream()
        pyarrow.csv.write_csv(rows(network.edges.first[places], places), sink, options)
        return sink.getvalue()

    with path.open("wb") as file:
        header = network.columns(network.sources[:0], network.places[:0])
        file.write("\t".join(header).encode() + b"\n")
        file.writelines(ordered_map(text, slices(len(network.order), _TEXT_ROWS), threads))


def _rows(
    network: Network, ids: pa.Array, sources: np.ndarray, places: np.ndarray
) -> pa.RecordBatch:
    columns = network.columns(sources, places)
    ends = {end: pa.DictionaryArray.from_arrays(columns[end], ids) for end in ("source", "target")}
    return pa.record_batch(columns | ends)

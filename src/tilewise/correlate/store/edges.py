"""A finished network's two files."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from tilewise.correlate.network.merge import Network
from tilewise.io.blocks import PLAIN
from tilewise.io.tsv import escape_formula
from tilewise.runtime.threads import ordered_map, slices

_GROUP_ROWS, _TEXT_ROWS = 1 << 19, 1 << 15
_ENDS = "source", "target"


def write_edge_table(path: Path, network: Network, ids: list[str], symbols: list[str]) -> None:
    rows, sources, places = _rows_of(network, ids, symbols), network.sources, network.places
    options = {
        **PLAIN,
        "use_dictionary": [*_ENDS, *(f"{end}_symbol" for end in _ENDS)],
        "store_schema": False,
    }
    with pq.ParquetWriter(path, rows(sources[:0], places[:0]).schema, **options) as writer:
        for group in slices(len(places), _GROUP_ROWS):
            writer.write_batch(rows(sources[group], places[group]))


def write_edge_list(
    path: Path, network: Network, ids: list[str], symbols: list[str], threads: int
) -> None:
    """Write each pair once, as text. Ids are quoted only if some need it."""
    rows = _rows_of(network, ids, [*map(escape_formula, symbols)])
    plain = not any(mark in "".join(ids + symbols) for mark in '"\t\r\n')
    options = pyarrow.csv.WriteOptions(
        include_header=False, delimiter="\t", quoting_style="none" if plain else "needed"
    )

    def text(lines: slice) -> pa.Buffer:
        places, sink = network.order[lines], pa.BufferOutputStream()
        pyarrow.csv.write_csv(rows(network.edges.first[places], places), sink, options)
        return sink.getvalue()

    with path.open("wb") as file:
        header = rows(network.sources[:0], network.places[:0]).schema.names
        file.write("\t".join(header).encode() + b"\n")
        file.writelines(ordered_map(text, slices(len(network.order), _TEXT_ROWS), threads))


def _rows_of(
    network: Network, ids: list[str], symbols: list[str]
) -> Callable[[np.ndarray, np.ndarray], pa.RecordBatch]:
    """Return a function from the edges' sources and places to their rows."""
    labels = {"": pa.array(ids)} | ({"_symbol": pa.array(symbols)} if symbols else {})

    def rows(sources: np.ndarray, places: np.ndarray) -> pa.RecordBatch:
        columns = network.columns(sources, places)
        ends = {
            end + suffix: pa.DictionaryArray.from_arrays(columns[end], texts)
            for suffix, texts in labels.items()
            for end in _ENDS
        }
        return pa.record_batch(columns | ends)

    return rows

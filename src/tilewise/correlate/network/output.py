"""A finished network, and its two files."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from tilewise import arrow
from tilewise.blocks import PLAIN
from tilewise.correlate.network.edges import Edges
from tilewise.parallel import cut, ordered_map

_GROUP_ROWS, _TEXT_ROWS = 1 << 19, 1 << 15


@dataclass(frozen=True)
class Network:
    ids: list[str]
    edges: Edges
    p_values: np.ndarray
    q_values: np.ndarray
    order: np.ndarray  # The places of the edges, the best supported first

    def write_table(self, path: Path, sources: np.ndarray, places: np.ndarray) -> None:
        """A row for each of `places`, seen from that one of its ends which is in `sources`."""
        rows = self._rows()
        options = {**PLAIN, "use_dictionary": ["source", "target"], "store_schema": False}
        schema = rows(sources[:0], places[:0]).schema
        with pq.ParquetWriter(path, schema, **options) as writer:
            for part in cut(len(places), _GROUP_ROWS):
                writer.write_batch(rows(sources[part], places[part]))

    def write_edge_list(self, path: Path, threads: int) -> None:
        """Each pair once. Ids are quoted only if some need it."""
        rows = self._rows()
        plain = not any(mark in "".join(self.ids) for mark in '"\t\r\n')
        options = pyarrow.csv.WriteOptions(
            include_header=False, delimiter="\t", quoting_style="none" if plain else "needed"
        )

        def text(part: slice) -> pa.Buffer:
            places, sink = self.order[part], pa.BufferOutputStream()
            pyarrow.csv.write_csv(rows(self.edges.first[places], places), sink, options)
            return sink.getvalue()

        with path.open("wb") as file:
            header = rows(self.edges.first[:0], self.order[:0]).schema.names
            file.write("\t".join(header).encode() + b"\n")
            file.writelines(ordered_map(text, cut(len(self.order), _TEXT_ROWS), threads))

    def _rows(self) -> Callable[[np.ndarray, np.ndarray], pa.RecordBatch]:
        ids, edges = arrow.from_texts(self.ids), self.edges
        ranks = np.empty(len(edges), np.int32)
        ranks[self.order] = np.arange(1, len(edges) + 1, dtype=np.int32)
        ends = edges.first + edges.second
        numbers = {
            "value": edges.value,
            "p_value": self.p_values,
            "q_value": self.q_values,
            "overlap": edges.overlap,
            "rank": ranks,
        }

        def rows(sources: np.ndarray, places: np.ndarray) -> pa.RecordBatch:
            named = [
                pa.DictionaryArray.from_arrays(arrow.from_numbers(nodes), ids)
                for nodes in (sources, ends[places] - sources)
            ]
            columns = [arrow.from_numbers(column[places]) for column in numbers.values()]
            return pa.RecordBatch.from_arrays([*named, *columns], ["source", "target", *numbers])

        return rows

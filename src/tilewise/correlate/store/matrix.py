"""`matrix.parquet`, which has a column for each vector and is never in memory whole."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from tilewise.correlate.measures.measure import Measure
from tilewise.runtime.threads import slices

_READ_VALUES = 1 << 20


class Matrix:
    """A finished matrix is read a few rows at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = pq.ParquetFile(path, pre_buffer=False)
        self.ids: list[str] = self._file.schema.names[1:]

    def placed_rows(
        self, ids: Sequence[str] | None = None, *, upper: bool = False
    ) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield the rows of the matrix between `ids`, each few with where they lie. NA is NaN.

        The ids are in the matrix's order, and are all of its own by default. With `upper`, what
        lies left of the rows' first diagonal entry may be left at zero.
        """
        wanted = set(self.ids if ids is None else ids)
        kept, start = np.array([name in wanted for name in self.ids]), 0
        for place in slices(len(self.ids), _READ_VALUES // len(self.ids)):
            rows = self._read(place, upper)
            rows = rows if kept.all() else rows[np.ix_(kept[place], kept)]
            yield slice(start, start := start + len(rows)), rows

    def distances(
        self, measure: Measure, ids: Sequence[str] | None = None
    ) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield the same rows as the distances that a tree is built from."""
        return ((place, measure.to_distances(rows)) for place, rows in self.placed_rows(ids))

    @cached_property
    def _group_starts(self) -> list[int]:
        groups = map(self._file.metadata.row_group, range(self._file.num_row_groups))
        return [0, *accumulate(group.num_rows for group in groups)]

    def _read(self, place: slice, upper: bool) -> np.ndarray:
        """By symmetry, rows are read as columns."""
        rows = np.zeros((place.stop - place.start, len(self.ids)))
        first = bisect(self._group_starts, place.start) - 1 if upper else 0
        groups, start = range(first, self._file.num_row_groups), self._group_starts[first]
        table = self._file.read_row_groups(groups, self.ids[place], use_threads=False)
        for batch in table.to_batches():
            columns = np.asarray(batch.to_tensor(null_to_nan=True, row_major=False))
            rows[:, start : start + len(batch)] = columns.T
            start += len(batch)
        return rows

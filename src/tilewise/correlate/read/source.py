"""What the later steps need of an input, whatever its form."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple, Self, TypeVar

import numpy as np

from tilewise.runtime.errors import counted, quoted

Summaries = dict[int, str]  # Rows that only sum up the others, by their lines


class Values(NamedTuple):
    """These are consecutive rows of a source. Every value is finite, or NaN for missing."""

    values: np.ndarray
    place: Callable[[int, int], str]  # Of a row and column, for a message


class Source:
    """Its columns are known at once. Its rows are after `read`, of every part, and `finish`."""

    def __init__(self, path: Path, samples_in: Literal["columns", "rows"]) -> None:
        self.path, self.samples_in = path, samples_in
        self.row_ids: list[str] = []
        self.column_ids: list[str] = []
        self.symbols: list[str] = []  # The features', if it has them
        self.annotations: dict[str, list[str]] = {}  # What it says of the samples
        self.row_count = self.missing = 0

    @property
    def samples(self) -> list[str]:
        return self.column_ids if self.samples_in == "columns" else self.row_ids

    @property
    def features(self) -> list[str]:
        return self.row_ids if self.samples_in == "columns" else self.column_ids

    def read(self, threads: int, part: int = 0, parts: int = 1) -> Iterator[Values]:
        """Yield the rows in one of so many parts."""
        for rows in self._read(threads, part, parts):
            self.row_count += len(rows.values)
            self.missing += int(np.count_nonzero(np.isnan(rows.values)))
            if len(rows.values):
                yield rows

    def finish(self, later_parts: Iterable[Self] = ()) -> Summaries:
        """Make the checks that take every row. If some rows turn out to be no data, return them,
        and the source must be read again without them."""
        return {}

    def estimate_rows(self) -> int:
        return len(self.row_ids)

    def place_of_sample(self, i: int) -> str:
        return str(self.path)

    def place_of_feature(self, i: int) -> str:
        return str(self.path)

    def describe(self) -> list[str]:
        """Say what the input was taken to hold, and name all that was set aside."""
        samples, extras = self.samples, []
        if self.annotations:
            extras = [f"it annotates the samples with {', '.join(map(quoted, self.annotations))}"]
        return [
            f"{self.path}: {counted(len(samples), 'sample')} x "
            f"{counted(len(self.features), 'feature')}, "
            f"with {counted(self.missing, 'missing value')}",
            f"samples in {self._samples_place()}, "
            f"from {quoted(samples[0], 200)} to {quoted(samples[-1], 200)}",
            *self._details(),
            *extras,
        ]

    def _samples_place(self) -> str:
        return self.samples_in

    def _read(self, threads: int, part: int, parts: int) -> Iterator[Values]:
        raise NotImplementedError

    def _details(self) -> list[str]:
        return []


Kind = TypeVar("Kind", bound=Source)


def read_whole(start: Callable[[Summaries], Kind], threads: int) -> tuple[Kind, np.ndarray]:
    """Read a source into memory. `start` makes it, given the rows that it is to leave out."""
    summaries: Summaries = {}
    while True:
        source = start(summaries)
        values = [rows.values for rows in source.read(threads)]
        if not (summaries := source.finish()):
            return source, np.concatenate(values)

"""A study: one input file, parsed into blocks that keep the rows and columns that it has.

Where the vectors are the file's columns, these blocks are cut as the cohort's will be. Unless a
later step has to change their values, they then *are* the cohort's, and nothing is written twice.
"""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np

from tilewise.correlate.measures.tiling import count_blocks, equal_spans
from tilewise.correlate.prepare.amounts import Amounts
from tilewise.correlate.prepare.kinds import SMALL
from tilewise.correlate.prepare.samples import Samples
from tilewise.correlate.prepare.submatrix import CACHED_VALUES, Submatrix
from tilewise.correlate.prepare.transforms import TRANSFORMS, check_values
from tilewise.correlate.read.inputs import check_columns, open_input
from tilewise.correlate.read.source import Source, Summaries, Values
from tilewise.correlate.store.layout import SMALL_PART
from tilewise.correlate.store.limits import check_vectors
from tilewise.correlate.store.settings import SplitSettings
from tilewise.io.blocks import Block, BlockWriter
from tilewise.runtime.errors import quoted

_RECORD = "part.pickle"
_ROW_BLOCK_VALUES = 1 << 22


@dataclass(frozen=True)
class ParsedBlock:
    path: Path
    rows: slice  # Where it lies among the file's values
    columns: slice
    digest: str


@dataclass(frozen=True)
class Study:
    """A file, or a part of one, has been parsed and transformed as far as single values can be."""

    source: Source
    settings: SplitSettings
    blocks: list[ParsedBlock]
    amounts: Amounts

    @classmethod
    def parse(
        cls,
        matrix: Path,
        settings: SplitSettings,
        folder: Path,
        threads: int,
        *,
        joined: bool = False,
        part: int = 0,
        parts: int = 1,
        summaries: Summaries | None = None,
    ) -> Self:
        folder.mkdir(parents=True, exist_ok=True)
        with open_input(matrix, settings, folder) as start:
            source, amounts = start(summaries or {}), Amounts()
            check_columns([] if joined else [source], settings)
            settings = replace(settings, samples_in=source.samples_in)  # Some forms have their own.
            values = _transformed(source.read(threads, part, parts), settings, amounts)
            if settings.vectors_in_columns:
                blocks = _write_by_columns(values, _spans(source, settings, joined), folder)
            else:
                blocks = _write_by_rows(values, folder)
        return cls(source, settings, blocks, amounts)

    def save_part(self, folder: Path) -> None:
        (folder / _RECORD).write_bytes(pickle.dumps(self))
        if self.amounts.largest <= SMALL:
            (folder / SMALL_PART).touch()

    @classmethod
    def load_part(cls, folder: Path) -> Self:
        return pickle.loads((folder / _RECORD).read_bytes())

    @classmethod
    def of_parts(cls, parts: list[Self], folder: Path, threads: int) -> Self:
        """Join the parts. A file with rows of totals is parsed again without them, in `folder`."""
        first, blocks, above = parts[0], [], 0
        for part in parts:
            blocks += [replace(block, rows=shifted(block.rows, above)) for block in part.blocks]
            above += part.source.row_count
        if summaries := first.source.finish(part.source for part in parts[1:]):
            how = first.source.path, first.settings, folder, threads
            return cls.of_parts(
                [cls.parse(*how, joined=True, summaries=summaries)], folder, threads
            )
        for part in parts[1:]:
            first.amounts.extend(part.amounts, part.settings.samples_in)
        return replace(first, blocks=blocks)

    def samples(self, threads: int) -> Samples:
        source, everything = self.source, np.ones(len(self.source.features), bool)

        def load(span: slice) -> np.ndarray:
            values = np.empty((span.stop - span.start, len(everything)))
            for sub in self.read(everything, span):
                rows = shifted(sub.samples, -span.start)
                values[rows, as_slice(np.asarray(sub.features))] = sub.values.T
            return values

        def place(i: int) -> str:
            return f"{source.place_of_sample(i)}: sample {quoted(source.samples[i])}"

        shape = len(source.features), len(source.samples)
        return Samples(str(source.path), shape, load, place, threads)

    def read(self, wanted: np.ndarray, samples: slice) -> Iterator[Submatrix]:
        """Yield the values of these samples, for the features that `wanted` marks."""

        def oriented(rows: slice, columns: slice) -> tuple[slice, slice]:
            return (columns, rows) if self.settings.samples_in == "rows" else (rows, columns)

        for block in self.blocks:
            features, among = oriented(block.rows, block.columns)
            if not (wanted[features].any() and _overlap(among, samples)):
                continue
            for place, rows in Block.open(block.path).placed_rows(CACHED_VALUES):
                features, among = oriented(shifted(place, block.rows.start), block.columns)
                both, found = _overlap(among, samples), np.flatnonzero(wanted[features])
                if both and len(found):
                    values = rows.T if self.settings.samples_in == "rows" else rows
                    values = values[as_slice(found), shifted(both, -among.start)]
                    yield Submatrix(values, features.start + found, both)


def shifted(span: slice, by: int) -> slice:
    return slice(span.start + by, span.stop + by)


def as_slice(indices: np.ndarray) -> slice | np.ndarray:
    """Turn consecutive indices into a slice, which copies faster."""
    return slice(indices[0], indices[-1] + 1) if (np.diff(indices) == 1).all() else indices


def _overlap(a: slice, b: slice) -> slice | None:
    start, stop = max(a.start, b.start), min(a.stop, b.stop)
    return slice(start, stop) if start < stop else None


def _transformed(
    read: Iterable[Values], settings: SplitSettings, amounts: Amounts
) -> Iterator[np.ndarray]:
    for rows in read:
        check_values(settings.transform, rows.values, rows.place)
        amounts.extend(Amounts.of(rows.values, settings.samples_in), settings.samples_in)
        yield TRANSFORMS[settings.transform].on_reading(rows.values)


def _spans(source: Source, settings: SplitSettings, joined: bool) -> list[slice]:
    """Deal a file's columns, which are the vectors, into blocks. Every part comes to the same."""
    vectors, length = len(source.column_ids), source.estimate_rows()
    if settings.between == "samples":
        if not settings.has_subset:
            check_vectors(str(source.path), vectors, settings)
        length = min(length, settings.top_variable or length)
    elif not (joined or settings.top_variable):
        check_vectors(str(source.path), vectors, settings)
    return equal_spans(vectors, count_blocks(settings.blocks, vectors, length, settings.is_network))


def _write_by_columns(
    values: Iterable[np.ndarray], spans: list[slice], folder: Path
) -> list[ParsedBlock]:
    """Write a block for each span of columns. Every row adds to all of them."""
    paths, count = [folder / f"{i}.parquet" for i in range(len(spans))], 0
    with ExitStack() as stack:
        writers = [
            stack.enter_context(BlockWriter(path, span.stop - span.start))
            for path, span in zip(paths, spans, strict=True)
        ]
        for rows in values:
            count += len(rows)
            for writer, span in zip(writers, spans, strict=True):
                writer.append(rows[:, span])
    return [
        ParsedBlock(path, slice(0, count), span, writer.digest)
        for path, span, writer in zip(paths, spans, writers, strict=True)
    ]


def _write_by_rows(values: Iterator[np.ndarray], folder: Path) -> list[ParsedBlock]:
    """Write blocks of whole rows, so small that whoever wants a few rows can skip most of them."""
    blocks, count = list[ParsedBlock](), 0
    for first in values:
        path, start, width = folder / f"{len(blocks)}.parquet", count, first.shape[1]
        with BlockWriter(path, width) as writer:
            for rows in chain([first], values):
                writer.append(rows)
                count += len(rows)
                if (count - start) * width >= _ROW_BLOCK_VALUES:
                    break
        blocks.append(ParsedBlock(path, slice(start, count), slice(0, width), writer.digest))
    return blocks

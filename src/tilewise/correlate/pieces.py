"""A parsed input on disk: rectangles of its values, in the rows and columns that the file has."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from tilewise.blocks import Block, block_writer

_BAND_VALUES = 1 << 19
_PIECE_VALUES = 1 << 22


@dataclass(frozen=True)
class Band:
    """Some of a matrix, always features by samples, and where that lies in the whole."""

    values: np.ndarray
    features: slice | np.ndarray
    samples: slice


@dataclass(frozen=True)
class Piece:
    path: Path
    rows: slice
    columns: slice

    def slabs(self) -> Iterator[tuple[slice, np.ndarray]]:
        block, start = Block.open(self.path), self.rows.start
        for slab in block.slabs(max(_BAND_VALUES // block.width, 1)):
            yield slice(start, start := start + len(slab)), slab


def write_by_columns(strips: Iterable[np.ndarray], spans: list[slice], folder: Path) -> list[Piece]:
    """A piece for each span of columns. Every strip adds to all of them."""
    paths, rows = [folder / f"{i}.parquet" for i in range(len(spans))], 0
    with ExitStack() as stack:
        writers = [
            stack.enter_context(block_writer(path, span.stop - span.start))
            for path, span in zip(paths, spans, strict=True)
        ]
        for strip in strips:
            rows += len(strip)
            for append, span in zip(writers, spans, strict=True):
                append(strip[:, span])
    return [Piece(path, slice(0, rows), span) for path, span in zip(paths, spans, strict=True)]


def write_by_rows(strips: Iterator[np.ndarray], folder: Path) -> list[Piece]:
    """Pieces of whole rows, small enough that a block of rows can skip most of them."""
    pieces, rows = list[Piece](), 0
    for first in strips:
        path, start, width = folder / f"{len(pieces)}.parquet", rows, first.shape[1]
        with block_writer(path, width) as append:
            for strip in chain([first], strips):
                append(strip)
                rows += len(strip)
                if (rows - start) * width >= _PIECE_VALUES:
                    break
        pieces.append(Piece(path, slice(start, rows), slice(0, width)))
    return pieces

"""A block: a matrix of numbers in a parquet file, written and read a few rows at a time.

The file has one column, `value`, that holds the matrix row by row, and the width is in its
metadata. With no column per vector, a wide block costs no more than a narrow one; with no
dictionary, statistics or compression, it is written and read at about the speed of a copy.
Several such files, one under the other, can be read as one block.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import DTypeLike

from tilewise import arrow
from tilewise.parallel import cut

PLAIN = {
    "use_dictionary": False,
    "write_statistics": False,
    "compression": "none",
    "write_batch_size": 1 << 16,
}

_CACHED_VALUES = 1 << 18  # A piece this size is transposed within the processor's cache.


@contextmanager
def block_writer(
    path: Path, width: int, dtype: DTypeLike = np.float64
) -> Iterator[Callable[[np.ndarray], None]]:
    """Gives a function that appends rows to a new block."""
    field = pa.field("value", pa.from_numpy_dtype(dtype), nullable=False)
    schema = pa.schema([field], metadata={"width": str(width)})
    with pq.ParquetWriter(path, schema, **PLAIN) as writer:

        def append(rows: np.ndarray) -> None:
            values = arrow.from_numbers(np.ascontiguousarray(rows, dtype))
            writer.write_batch(pa.RecordBatch.from_arrays([values], schema=schema))

        yield append


def write_block(path: Path, matrix: np.ndarray, dtype: DTypeLike = np.float64) -> None:
    length, width = matrix.shape
    with block_writer(path, width, dtype) as append:
        for rows in cut(length, _CACHED_VALUES // width):
            append(matrix[rows])


@dataclass(frozen=True)
class Block:
    """A block on disk: `width` vectors side by side, each of `length` values."""

    paths: tuple[Path, ...]
    length: int
    width: int

    @classmethod
    def open(cls, *paths: Path) -> Self:
        files = [pq.read_metadata(path) for path in paths]
        width = int(files[0].schema.to_arrow_schema().metadata[b"width"])
        return cls(paths, sum(file.num_rows for file in files) // width, width)

    def slabs(self, rows: int) -> Iterator[np.ndarray]:
        """The matrix, `rows` rows at a time, wherever its files end. The arrays are read-only."""
        held = np.empty((0, self.width))
        for slab in self._slabs_by_file(rows):
            held = np.concatenate([held, slab]) if len(held) else slab
            if len(held) >= rows:
                yield held[:rows]
                held = held[rows:]
        if len(held):
            yield held

    def _slabs_by_file(self, rows: int) -> Iterator[np.ndarray]:
        for path in self.paths:
            with pq.ParquetFile(path, pre_buffer=False) as file:
                for batch in file.iter_batches(rows * self.width, use_threads=False):
                    yield arrow.to_numbers(batch.column(0)).reshape(-1, self.width)

    def read(self) -> np.ndarray:
        (whole,) = self.slabs(self.length)
        return whole

    def copy_to(self, target: np.ndarray) -> None:
        step = max(_CACHED_VALUES // self.width, 1)
        for rows, slab in zip(cut(self.length, step), self.slabs(step), strict=True):
            target[rows] = slab

    def vectors(
        self,
        which: np.ndarray | slice = slice(None),
        dtype: DTypeLike = np.float64,
        convert: Callable[[np.ndarray], np.ndarray] = np.asarray,
    ) -> np.ndarray:
        """The chosen vectors in memory, one in each row, each slab passed through `convert`."""
        vectors = np.empty((np.arange(self.width)[which].size, self.length), dtype)
        step = max(_CACHED_VALUES // self.width, 1)
        for rows, slab in zip(cut(self.length, step), self.slabs(step), strict=True):
            vectors[:, rows] = convert(slab[:, which]).T
        return vectors

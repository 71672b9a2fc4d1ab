"""A block: a matrix of numbers in a parquet file, written and read a few rows at a time.

The file has one column, `value`, that holds the matrix row by row, and the width is in its
metadata. With no column per vector, a wide block costs no more than a narrow one; with no
dictionary, statistics or compression, it is written and read at about the speed of a copy.
Several such files, one under the other, can be read as one block.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import xxhash
from numpy.typing import DTypeLike

from tilewise.runtime.threads import slices

PLAIN = {
    "use_dictionary": False,
    "write_statistics": False,
    "compression": "none",
    "write_batch_size": 1 << 16,
}

_CACHED_VALUES = 1 << 18  # So many are transposed within the processor's cache.


class BlockWriter:
    """It appends rows to a new block, and keeps a digest of them. Use it in a `with` statement."""

    def __init__(self, path: Path, width: int, dtype: DTypeLike = np.float64) -> None:
        self._dtype, self._type = dtype, pa.from_numpy_dtype(dtype)
        value = pa.field("value", self._type, nullable=False)
        self._schema = pa.schema([value], metadata={"width": str(width)})
        self._file = pq.ParquetWriter(path, self._schema, **PLAIN)
        self._hash = xxhash.xxh3_128(str(width).encode())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def append(self, rows: np.ndarray) -> None:
        flat = np.ascontiguousarray(rows, self._dtype).reshape(-1)
        self._hash.update(flat.data)
        values = pa.Array.from_buffers(self._type, flat.size, [None, pa.py_buffer(flat)])
        self._file.write_batch(pa.RecordBatch.from_arrays([values], schema=self._schema))

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()


def write_block(path: Path, matrix: np.ndarray, dtype: DTypeLike = np.float64) -> str:
    """Write a whole block, and return the digest of its values."""
    length, width = matrix.shape
    with BlockWriter(path, width, dtype) as writer:
        for rows in slices(length, _CACHED_VALUES // width):
            writer.append(matrix[rows])
    return writer.digest


@dataclass(frozen=True)
class Block:
    """A block on disk has `width` vectors side by side, each of `length` values."""

    paths: tuple[Path, ...]
    length: int
    width: int

    @classmethod
    def open(cls, *paths: Path) -> Self:
        files = [pq.read_metadata(path) for path in paths]
        width = int(files[0].schema.to_arrow_schema().metadata[b"width"])
        return cls(paths, sum(file.num_rows for file in files) // width, width)

    def iter_rows(self, count: int) -> Iterator[np.ndarray]:
        """Yield the matrix `count` rows at a time, wherever its files end, as read-only arrays."""
        held = np.empty((0, self.width))
        for rows in self._rows_by_file(count):
            held = np.concatenate([held, rows]) if len(held) else rows
            if len(held) >= count:
                yield held[:count]
                held = held[count:]
        if len(held):
            yield held

    def _rows_by_file(self, count: int) -> Iterator[np.ndarray]:
        for path in self.paths:
            with pq.ParquetFile(path, pre_buffer=False) as file:
                for batch in file.iter_batches(count * self.width, use_threads=False):
                    yield np.from_dlpack(batch.column(0)).reshape(-1, self.width)

    def placed_rows(self, values: int = _CACHED_VALUES) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield rows that hold about so many values at a time, each with where they lie."""
        count = max(values // self.width, 1)
        return zip(slices(self.length, count), self.iter_rows(count), strict=True)

    def read(self) -> np.ndarray:
        (whole,) = self.iter_rows(self.length)
        return whole

    def copy_to(self, target: np.ndarray) -> None:
        for place, rows in self.placed_rows():
            target[place] = rows

    def vectors(
        self,
        which: np.ndarray | slice = slice(None),
        dtype: DTypeLike = np.float64,
        convert: Callable[[np.ndarray], np.ndarray] = np.asarray,
    ) -> np.ndarray:
        """Load the chosen vectors, one in each row, passing their values through `convert`."""
        vectors = np.empty((np.arange(self.width)[which].size, self.length), dtype)
        for place, rows in self.placed_rows():
            vectors[:, place] = convert(rows[:, which]).T
        return vectors

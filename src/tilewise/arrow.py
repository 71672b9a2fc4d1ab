"""Arrays between numpy and Arrow, by their buffers.

`pyarrow.array` and `to_numpy` import pandas wherever it is installed, which takes longer than many
jobs do.
"""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import pyarrow as pa


def from_numbers(values: np.ndarray, *, nan_as_null: bool = False) -> pa.Array:
    """The values in row-major order, not copied if they are contiguous."""
    flat = np.ascontiguousarray(values).reshape(-1)
    validity = None
    if nan_as_null and (missing := np.isnan(flat)).any():
        validity = pa.py_buffer(np.packbits(~missing, bitorder="little"))
    kind = pa.from_numpy_dtype(flat.dtype)
    return pa.Array.from_buffers(kind, flat.size, [validity, pa.py_buffer(flat)])


def from_bytes(data: np.ndarray | bytes, offsets: np.ndarray) -> pa.Array:
    """The strings `data[offsets[i] : offsets[i + 1]]`."""
    buffers = [None, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def from_texts(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    return from_bytes(b"".join(encoded), np.array([0, *accumulate(map(len, encoded))]))


def to_numbers(array: pa.Array) -> np.ndarray:
    """A read-only view of numbers without nulls."""
    return np.from_dlpack(array)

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
        validity = _bits(~missing)
    kind = pa.from_numpy_dtype(flat.dtype)
    return pa.Array.from_buffers(kind, flat.size, [validity, pa.py_buffer(flat)])


def from_bytes(data: np.ndarray | bytes, offsets: np.ndarray) -> pa.Array:
    """The strings `data[offsets[i] : offsets[i + 1]]`."""
    buffers = [None, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def from_texts(texts: Sequence[str], *, empty_as_null: bool = False) -> pa.Array:
    encoded = [text.encode() for text in texts]
    offsets = np.array([0, *accumulate(map(len, encoded))])
    array = from_bytes(b"".join(encoded), offsets)
    if not empty_as_null:
        return array
    buffers = [_bits(np.diff(offsets) > 0), *array.buffers()[1:]]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)


def from_flags(flags: np.ndarray) -> pa.Array:
    return pa.Array.from_buffers(pa.bool_(), len(flags), [None, _bits(flags)])


def _bits(flags: np.ndarray) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def to_numbers(array: pa.Array) -> np.ndarray:
    """A read-only view of numbers without nulls."""
    return np.from_dlpack(array)

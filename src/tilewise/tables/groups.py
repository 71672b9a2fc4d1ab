"""Numbers for the groups of a table that is seen a block at a time. Missing keys form a group."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tilewise.tables.columns import Column, from_floats, take, to_floats, whole


class Coded(NamedTuple):
    codes: np.ndarray  # For each row, counted in order of first appearance
    keys: pa.Table | None  # A row for each code; None for a table without groups


def encode(rows: pa.Table, names: tuple[str, ...]) -> Coded:
    if not names or not len(rows):
        return Coded(np.zeros(len(rows), np.int32), rows.select(names) if names else None)
    codes = _codes(rows[names[0]])
    for name in names[1:]:
        codes = _codes(pa.array(codes.astype(np.int64) << 32 | _codes(rows[name])))
    highest = np.maximum.accumulate(codes)
    firsts = np.searchsorted(highest, np.arange(highest[-1] + 1, dtype=codes.dtype))
    return Coded(codes, take(rows.select(names), firsts))


def _codes(column: Column) -> np.ndarray:
    if pa.types.is_floating(column.type):
        column = from_floats(to_floats(column) + 0.0)  # Or -0 would be a group of its own.
    return np.asarray(pc.dictionary_encode(whole(column), null_encoding="encode").indices)


def key_order(keys: pa.Table) -> np.ndarray:
    """Order the groups as dplyr does: by code point, with missing keys last."""
    plain = keys.rename_columns([f"k{i}" for i in range(keys.num_columns)])
    order = pc.sort_indices(plain, [(name, "ascending") for name in plain.column_names])
    return np.asarray(order).astype(np.int64) if len(keys) else np.empty(0, np.int64)


class Groups:
    """It numbers the groups met so far."""

    def __init__(self, schema: pa.Schema, names: tuple[str, ...]) -> None:
        self.names = names
        self.keys = pa.Table.from_batches([], schema).select(names) if names else None

    def __len__(self) -> int:
        return 1 if self.keys is None else len(self.keys)

    def number(self, keys: pa.Table | None) -> np.ndarray:
        """Return the lasting number of each of these groups."""
        if keys is None:
            return np.zeros(1, np.int32)
        known = len(self)
        codes, self.keys = encode(pa.concat_tables([self.keys, keys]), self.names)
        return codes[known:]

    def order(self) -> np.ndarray:
        return np.zeros(1, np.int64) if self.keys is None else key_order(self.keys)

    def columns(self, numbers: np.ndarray) -> dict[str, Column]:
        """Return the keys of these groups."""
        if self.keys is None:
            return {}
        return dict(zip(self.names, take(self.keys, numbers).columns, strict=True))

    def label(self, number: int) -> str:
        return "the table" if self.keys is None else label(self.keys.slice(number, 1))


def label(key: pa.Table) -> str:
    (row,) = key.to_pylist()
    return ", ".join(f"{name} = {'NA' if value is None else value}" for name, value in row.items())

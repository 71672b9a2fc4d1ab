"""Columns between Arrow and numpy."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tilewise.io.parquet import is_number
from tilewise.runtime.errors import InputError, quoted
from tilewise.tables.errors import TypeMismatchError
from tilewise.tables.table import Table

Column: TypeAlias = pa.Array | pa.ChunkedArray


def numeric(table: Table, names: Sequence[str]) -> list[str]:
    """Return the named columns, which must hold numbers, or without names all that do but for the
    keys.
    """
    for name in table.known(names):
        if not (is_number(table.kind(name)) or table.kind(name) == pa.bool_()):
            raise TypeMismatchError(
                f"{quoted(name)} holds {table.kind(name)} values, not numbers; "
                "leave it out, or convert it with mutate and try_cast"
            )
    found = table.known(names) or [f.name for f in table.schema if is_number(f.type)]
    if not (found := [name for name in found if name not in table.groups]):
        raise InputError("no column holds numbers; convert some with mutate and try_cast")
    return found


def whole(column: Column) -> pa.Array:
    if isinstance(column, pa.Array):
        return column
    if column.num_chunks > 1:
        return pa.concat_arrays(column.chunks)
    return column.chunk(0) if column.num_chunks else pa.nulls(0, column.type)


def to_mask(flags: Column) -> np.ndarray:
    return whole(flags).to_numpy(zero_copy_only=False)


def to_floats(column: Column) -> np.ndarray:
    """Missing values become NaN. The result may be read-only."""
    array = whole(column)
    if array.type == pa.date32():  # Days since 1970, as in R
        array = array.cast(pa.int32())
    if array.type != pa.float64():
        array = array.cast(pa.float64(), safe=False)
    return array.to_numpy(zero_copy_only=False)


def from_floats(values: np.ndarray) -> pa.Array:
    return pa.array(np.ravel(values), from_pandas=True)


def to_matrix(rows: pa.Table, names: Sequence[str]) -> np.ndarray:
    """Return a row for each variable."""
    return np.stack([to_floats(rows[name]) for name in names])


def take(rows: pa.Table, indices: np.ndarray) -> pa.Table:
    return rows.take(indices)


def tidied(rows: pa.Table) -> pa.Table:
    """Give rows from elsewhere plain types, and null as the one mark of a missing value."""
    columns = []
    for column in rows.columns:
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        if pa.types.is_large_string(column.type) or pa.types.is_string_view(column.type):
            column = column.cast(pa.string())
        if pa.types.is_integer(column.type) and column.type.bit_width < 64:  # Sums would overflow.
            column = column.cast(pa.int64())
        if pa.types.is_float16(column.type):
            column = column.cast(pa.float32())
        if pa.types.is_floating(column.type) and pc.any(nan := pc.is_nan(column)).as_py():
            column = pc.if_else(nan, pa.nulls(len(column), column.type), column)
        columns.append(column)
    return pa.Table.from_arrays(columns, rows.column_names)


def free_names(new: Sequence[str], present: Sequence[str]) -> None:
    if taken := [name for name in new if name in present]:
        raise InputError(f"its result has a column {quoted(taken[0])} of its own; rename yours")

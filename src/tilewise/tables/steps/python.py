"""The user's own functions, on pandas frames: one for each group, or a map and a reduce."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tilewise.runtime import user_code
from tilewise.runtime.errors import InputError
from tilewise.runtime.reads.observer import observed
from tilewise.tables.columns import tidied
from tilewise.tables.errors import UnknownColumnsError
from tilewise.tables.groups import encode, label
from tilewise.tables.run import Run, Statistic
from tilewise.tables.sql import ROW, identifiers, numbered
from tilewise.tables.steps.naming import matching
from tilewise.tables.table import BLOCK_BYTES, Table, write_block

_MOST_HELD = 2000  # Results that wait to be joined into a block


def within_group(table: Table, run: Run, function: str, columns: list[str]) -> Table:
    """Put the keys, beside what the function gives for each group. Only one group is in memory."""
    table = (
        run.select(table, [*dict.fromkeys([*table.groups, *matching(table, columns)])])
        if columns
        else table
    )
    call = _caller(run, function)
    if keys := identifiers(table.groups):
        rows = f"FROM ({numbered(run.database.query_of(table))}) ORDER BY {keys}, {ROW}"
        table = run.derive(table, f"SELECT {identifiers(table.names)} {rows}", table.names)

    def results() -> Iterator[tuple[str, pa.Table]]:
        for rows in _each_group(table, run):
            key = rows.select(table.groups).slice(0, 1)
            place = f"the group {label(key)}" if table.groups else "the table"
            if (found := _as_rows(call(place, _frame(rows)), place)) is not None:
                for at, name in enumerate(n for n in table.groups if n not in found.column_names):
                    found = found.add_column(at, name, pa.repeat(key[name][0], len(found)))
                yield place, found

    nothing = run.select(table, table.groups or table.names[:1]).schema
    return _collect(results(), run, nothing).grouped_as(table)


def map_reduce(
    table: Table, run: Run, map: str, reduce: str | None, columns: list[str]
) -> Statistic:
    """`reduce` gets the list of what `map` gave. Without it, those are the rows of the result."""
    table = run.stored(table, matching(table, columns))
    mapper, reducer = _caller(run, map), _caller(run, reduce) if reduce else None
    ends = np.cumsum([block.rows for block in table.blocks])
    places = {
        block: f"block {i} (rows {end - block.rows + 1:,} to {end:,})"
        for i, (block, end) in enumerate(zip(table.blocks, ends, strict=True), 1)
    }

    def partial(part: int, parts: int) -> Any:
        blocks = table.part(part, parts).blocks
        found = ((places[b], mapper(places[b], _frame(table.read(b)))) for b in blocks)
        if reducer:
            return [value for _, value in found]
        return _collect(((place, _as_rows(x, place)) for place, x in found), run, None)

    def finish(partials: Iterable[Any]) -> Table:
        if reducer:
            value = reducer("the reduce", [value for found in partials for value in found])
            return _collect([("the reduce", _as_rows(value, "the reduce"))], run, table.schema)
        found = [part for part in partials if part.blocks]
        if all(part.schema == found[0].schema for part in found) and found:
            return replace(found[0], blocks=tuple(b for part in found for b in part.blocks))
        batches = (("a block", rows) for part in found for rows in run.batches(part))
        return _collect(batches, run, table.schema)

    return Statistic(partial, finish)


def _caller(run: Run, reference: str) -> Callable[[str, Any], Any]:
    function = user_code.load(reference)
    if run.is_dry:
        raise UnknownColumnsError

    def call(place: str, argument: Any) -> Any:
        try:
            with observed():
                return function(argument)
        except (Exception, SystemExit) as error:
            raise InputError(f"for {place}: {user_code.explain(error, reference)}") from error

    return call


def _frame(rows: pa.Table) -> pd.DataFrame:
    """Integers with gaps become floats, as pandas has it, unless that would round them."""
    frame = rows.to_pandas(use_threads=False)
    for name, column in zip(rows.column_names, rows.columns, strict=True):
        if column.type == pa.int64() and column.null_count and frame[name].abs().max() >= 2**53:
            frame[name] = column.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    return frame


def _each_group(table: Table, run: Run) -> Iterator[pa.Table]:
    """Yield each group of a table that is sorted by its keys."""
    held: list[pa.Table] = []
    for rows in run.batches(table):
        if held and table.groups:
            border = pa.concat_tables([held[-1].slice(0, 1), rows.slice(0, 1)])
            if encode(border, table.groups).codes[1]:
                yield pa.concat_tables(held)
                held = []
        starts = [0, *np.flatnonzero(np.diff(encode(rows, table.groups).codes)) + 1]
        for start, stop in pairwise(starts):
            yield pa.concat_tables([*held, rows.slice(start, stop - start)])
            held = []
        held.append(rows.slice(starts[-1]))
    if held:
        yield pa.concat_tables(held)


def _as_rows(value: Any, place: str) -> pa.Table | None:
    if value is None:
        return None
    try:
        if isinstance(value, pd.Series):
            keys = value.index.names
            is_record = not any(keys) and all(isinstance(name, str) for name in value.index)
            heading = "value" if value.name in (None, *keys) else str(value.name)
            value = value.to_dict() if is_record else value.to_frame(heading)
        if isinstance(value, np.ndarray) and value.ndim == 2:
            value = {f"V{i + 1}": column for i, column in enumerate(value.T)}
        if isinstance(value, list) and value and isinstance(value[0], dict):
            value = pd.DataFrame(value)
        if not isinstance(value, pd.DataFrame | pa.Table | dict):
            value = {"value": value}
        if isinstance(value, dict):
            is_row = not any(map(np.ndim, value.values()))
            value = (
                pa.table({str(k): [v] for k, v in value.items()}) if is_row else pd.DataFrame(value)
            )
        if isinstance(value, pd.DataFrame):
            value = pa.Table.from_pandas(_with_labels(value), preserve_index=False, nthreads=1)
        return tidied(value) if value.num_columns else None
    except (pa.ArrowException, ValueError, TypeError, OverflowError) as error:
        raise InputError(
            f"for {place}: the function's result is no table ({str(error)[:200]}); "
            "return a DataFrame, a dict of values, or None"
        ) from None


def _with_labels(frame: pd.DataFrame) -> pd.DataFrame:
    """Turn a frame's index into columns, unless it merely numbers the rows."""
    levels = [
        at
        for at, name in enumerate(frame.index.names)
        if name not in frame.columns
        and (name or (len(frame) and frame.index.get_level_values(at).dtype.kind not in "iu"))
    ]
    return frame.reset_index(levels) if levels else frame


def _collect(
    results: Iterable[tuple[str, pa.Table | None]], run: Run, nothing: pa.Schema | None
) -> Table:
    """Make one table, with the columns and the widest types of them all. `nothing` is for no
    results.
    """
    schema, folder = pa.schema([]), run.new_folder()
    held: list[pa.Table] = []
    written: list[Table] = []

    def write() -> None:
        rows = pa.concat_tables(held, promote_options="permissive")
        block = write_block(folder / f"{len(written)}.parquet", rows.columns)
        written.append(Table.of_blocks(rows.schema, [block]))
        held.clear()

    size = 0
    for place, rows in results:
        if rows is None:
            continue
        try:
            schema = pa.unify_schemas([schema, rows.schema], promote_options="permissive")
        except pa.ArrowException as error:
            raise InputError(
                f"for {place}: the function's result does not fit the earlier ones ({error}); "
                "give each column one type"
            ) from None
        held.append(rows)
        if (size := size + rows.nbytes) > BLOCK_BYTES or len(held) >= _MOST_HELD:
            write()
            size = 0
    if held:
        write()
    if not written:
        return Table.of_blocks(nothing or schema, [])
    if all(part.schema == schema for part in written):
        return Table.of_blocks(schema, [block for part in written for block in part.blocks])
    empty = pa.Table.from_batches([], schema)
    batches = (rows for part in written for rows in run.batches(part))
    widened = (pa.concat_tables([empty, rows], promote_options="permissive") for rows in batches)
    return run.store(widened, schema)

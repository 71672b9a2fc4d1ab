"""dplyr's joins: missing keys match each other, and the rows keep the order of the left table."""

from functools import partial
from typing import Any

import pyarrow as pa

from tilewise.io.parquet import is_number
from tilewise.runtime.errors import InputError, quoted
from tilewise.tables.errors import TypeMismatchError
from tilewise.tables.plan import Source
from tilewise.tables.run import Run
from tilewise.tables.sql import ROW, identifier, numbered
from tilewise.tables.table import Table


def _join(how: str, left: Table, run: Run, /, **settings: Any) -> Table:
    path = settings["table"]
    right = run.inputs[Source.of(path, settings).key]
    keys = _keys(left, right, settings["by"], path)
    values = {name: f"x.{identifier(name)}" for name in left.names}
    renamed = {name: name for name in left.names}
    if how in ("RIGHT", "FULL"):
        values |= {a: f"coalesce({values[a]}, y.{identifier(b)})" for a, b in keys.items()}
    if how not in ("SEMI", "ANTI"):
        added = [name for name in right.names if name not in keys.values()]
        taken, (left_suffix, right_suffix) = {*left.names, *added}, settings["suffix"]
        for name in left.names:
            if name in added and name not in keys:
                renamed[name] = _suffixed(name, left_suffix, taken - {name})
        values = {renamed[name]: sql for name, sql in values.items()}
        for name in added:
            new = (
                _suffixed(name, right_suffix, {*values, *added} - {name})
                if name in renamed
                else name
            )
            values[new if new not in values else _suffixed(new, ".y", {*values})] = (
                f"y.{identifier(name)}"
            )

    listed = ", ".join(f"{sql} AS {identifier(name)}" for name, sql in values.items())
    x, y = (numbered(run.database.query_of(side)) for side in (left, right))
    tests = (f"x.{identifier(a)} IS NOT DISTINCT FROM y.{identifier(b)}" for a, b in keys.items())
    order = f"x.{ROW}" if how in ("SEMI", "ANTI") else f"x.{ROW} NULLS LAST, y.{ROW}"
    query = f"SELECT {listed} FROM ({x}) x {how} JOIN ({y}) y ON {' AND '.join(tests)}"
    joined = run.derive(left, f"{query} ORDER BY {order}", [*values])
    groups = tuple(renamed[key] for key in left.groups)
    return Table(joined.schema, query=joined.query, groups=groups, last_groups=left.last_groups)


def _keys(left: Table, right: Table, by: Any, path: str) -> dict[str, str]:
    """Return the right table's name for each key of the left."""
    if by is None and not (by := [name for name in left.names if name in right.names]):
        raise InputError(f"{path} has no column in common with the table; give by: {{ours: its}}")
    keys = (
        by if isinstance(by, dict) else {key: key for key in ([by] if isinstance(by, str) else by)}
    )
    left.known([*keys])
    try:
        right.known([*keys.values()])
    except InputError as error:
        raise InputError(f"in {path}, {error}") from None
    for ours, its in keys.items():
        kinds = left.kind(ours), right.kind(its)
        is_alike = all(map(is_number, kinds)) or all(map(pa.types.is_temporal, kinds))
        if kinds[0] != kinds[1] and not is_alike:
            raise TypeMismatchError(
                f"{quoted(ours)} holds {kinds[0]} values, but {quoted(its)} in {path} holds "
                f"{kinds[1]}; list both under text_columns, or convert one with mutate"
            )
    return keys


def _suffixed(name: str, suffix: str, taken: set[str]) -> str:
    name += suffix
    while suffix and name in taken:
        name += suffix
    return name


inner_join, left_join = partial(_join, "INNER"), partial(_join, "LEFT")
right_join, full_join = partial(_join, "RIGHT"), partial(_join, "FULL")
semi_join, anti_join = partial(_join, "SEMI"), partial(_join, "ANTI")

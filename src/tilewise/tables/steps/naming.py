"""The verbs that touch no row: they choose, name and group by columns."""

from collections import Counter
from dataclasses import replace
from fnmatch import fnmatchcase

import pyarrow as pa

from tilewise.runtime.errors import InputError, quoted
from tilewise.tables.run import Run
from tilewise.tables.sql import identifier
from tilewise.tables.table import Table, unknown_column


def matching(table: Table, items: list[str]) -> list[str]:
    """List the columns that names, patterns and ranges choose. An item with a minus takes some
    away.
    """
    names = table.names
    chosen = dict.fromkeys(names if items and _is_drop(items[0], names) else [])
    for item in items:
        if _is_drop(item, names):
            dropped = set(_matches(item[1:], names))
            chosen = {name: None for name in chosen if name not in dropped}
        else:
            chosen |= dict.fromkeys(_matches(item, names))
    if items and not chosen:
        raise InputError("no column would be left; keep at least one")
    return [*chosen]


def _is_drop(item: str, names: list[str]) -> bool:
    return item.startswith("-") and item not in names


def _matches(item: str, names: list[str]) -> list[str]:
    if item in names:
        return [item]
    first, _, last = item.partition(":")
    if first in names and last in names:
        low, high = sorted(map(names.index, (first, last)))
        return names[low : high + 1][:: 1 if names[low] == first else -1]
    if found := [name for name in names if fnmatchcase(name, item)]:
        return found
    raise unknown_column(item, names)


def select(table: Table, run: Run, keep: list[str], drop: list[str]) -> Table:
    chosen = matching(table, keep + [f"-{item}" for item in drop])
    return run.select(table, [key for key in table.groups if key not in chosen] + chosen)


def rename(table: Table, run: Run, columns: dict[str, str]) -> Table:
    if len(table.known([*columns.values()])) < len(columns):
        raise InputError("a column is renamed twice; copy it with mutate")
    new = {name: name for name in table.names} | {old: name for name, old in columns.items()}
    if repeated := [name for name, count in Counter(new.values()).items() if count > 1]:
        raise InputError(f"two columns would be called {quoted(repeated[0])}; write new: old")
    pairs = ", ".join(f"{identifier(old)} AS {identifier(name)}" for old, name in new.items())
    return replace(
        table,
        schema=pa.schema(zip(new.values(), table.schema.types, strict=True)),
        query=table.query and f"SELECT {pairs} FROM ({table.query})",
        groups=tuple(new[key] for key in table.groups),
        last_groups=tuple(new.get(key, key) for key in table.last_groups),
    )


def group_by(table: Table, run: Run, columns: list[str]) -> Table:
    keys = tuple(table.known(columns))
    return replace(table, groups=keys, last_groups=keys)


def ungroup(table: Table, run: Run) -> Table:
    return replace(table, groups=())


def regroup(table: Table, run: Run) -> Table:
    if not table.last_groups:
        raise InputError("the table has never been grouped; use group_by")
    return group_by(table, run, [*table.last_groups])

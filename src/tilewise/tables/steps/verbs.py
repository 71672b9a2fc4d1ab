"""dplyr's verbs on rows and values. Each wraps the table's query in one that keeps its order."""

import re
from dataclasses import replace

from tilewise.runtime.errors import InputError, quoted
from tilewise.tables.errors import TypeMismatchError, UnknownNameError
from tilewise.tables.expressions import Translator, parse
from tilewise.tables.run import Run
from tilewise.tables.sql import ROW, identifier, identifiers, numbered
from tilewise.tables.steps.naming import matching
from tilewise.tables.table import Table, unknown_column

_LARGE_ROWS = 15_000_000
_DIRECTION = re.compile(r"(.*?)(?:\s+(asc|desc))?(?:\s+nulls\s+(first|last))?", re.I | re.S)


def filter_rows(table: Table, run: Run, conditions: list[str]) -> Table:
    """All the conditions see the same groups, as in dplyr."""
    translator, source = Translator(table, run.database.aggregates), run.database.query_of(table)
    tests = [translator.translate(text) for text in conditions]
    source = translator.over(source)
    for text, test in zip(conditions, tests, strict=True):
        if (kind := _type(table, run, text, f"SELECT {test} FROM ({source})")) != "BOOLEAN":
            raise TypeMismatchError(
                f"{quoted(text)} gives {kind} values, not true or false; compare it with something"
            )
    rows = f"FROM ({source}) WHERE {' AND '.join(tests)} {translator.order}"
    return run.derive(table, f"SELECT {identifiers(table.names)} {rows}", table.names)


def mutate(table: Table, run: Run, columns: dict[str, object]) -> Table:
    """Each expression sees those before it. The rows are put back in order once, at the end."""
    query, has_windows = numbered(run.database.query_of(table)), False
    for name, value in columns.items():
        translator = Translator(table, run.database.aggregates)
        sql = translator.translate(str(value))
        if name in table.groups and sql != identifier(name):
            raise InputError(f"{quoted(name)} is a key of the groups; ungroup first")
        source = translator.over(query, is_numbered=True)
        sql = _plain(sql, _type(table, run, str(value), f"SELECT {sql} FROM ({source})"))
        values = {old: identifier(old) for old in table.names} | {name: sql}
        listed = ", ".join(f"{sql} AS {identifier(name)}" for name, sql in values.items())
        query = f"SELECT {listed}, {ROW} FROM ({source})"
        has_windows |= bool(translator.windows)
        order = f"ORDER BY {ROW}" if has_windows else ""
        table = run.derive(table, f"SELECT * EXCLUDE ({ROW}) FROM ({query}) {order}", [*values])
    return table


def transmute(table: Table, run: Run, columns: dict[str, object]) -> Table:
    keys = [key for key in table.groups if key not in columns]
    return run.select(mutate(table, run, columns), [*keys, *columns])


def summarise(table: Table, run: Run, columns: dict[str, object]) -> Table:
    """Return a row for each group, sorted by its keys. The last key no longer groups the result."""
    translator, source = Translator(table, run.database.aggregates), run.database.query_of(table)
    translator.is_large = any(source.rows > _LARGE_ROWS for source in run.inputs.values())
    keys = identifiers(table.groups)
    grouping = f"GROUP BY {keys} ORDER BY {keys}" if keys else "GROUP BY ()"
    listed = [*map(identifier, table.groups)]
    for name, value in columns.items():
        if name in table.groups:
            raise InputError(
                f"{quoted(name)} is a key of the groups; give the summary another name"
            )
        sql = translator.translate(text := str(value), summing=True)
        kind = _type(table, run, text, f"SELECT {sql} FROM ({translator.over(source)}) {grouping}")
        listed.append(f"{_plain(sql, kind)} AS {identifier(name)}")
        translator.summaries[name] = translator.expanded(parse(text))
    query = f"SELECT {', '.join(listed)} FROM ({translator.over(source)}) {grouping}"
    return replace(run.derive(table, query, [*table.groups, *columns]), groups=table.groups[:-1])


def arrange(table: Table, run: Run, by: list[str]) -> Table:
    """Sort stably, blind to groups, and with missing values last in either direction."""
    translator = Translator(replace(table, groups=()), run.database.aggregates, needs_order=True)
    source, keys = run.database.query_of(table), []
    for item in by:
        if (call := re.fullmatch(r"desc\(([^()]*)\)", item.strip())) and item not in table.names:
            item = f"{call[1]} desc"
        parts = _DIRECTION.fullmatch(item.strip())
        text, direction, nulls = (
            parts.groups("") if parts and item not in table.names else (item, "", "")
        )
        sql = translator.translate(text)
        _type(table, run, text, f"SELECT {sql} FROM ({translator.over(source)})")
        keys.append(f"{sql} {direction} NULLS {nulls or 'LAST'}")
    rows = f"FROM ({translator.over(source)}) ORDER BY {', '.join(keys)}, {ROW}"
    return run.derive(table, f"SELECT {identifiers(table.names)} {rows}", table.names)


def distinct(table: Table, run: Run, columns: list[str], keep_all: bool) -> Table:
    """Keep the first row of each combination."""
    chosen = matching(table, columns) or table.names
    keys = [key for key in table.groups if key not in chosen] + chosen
    source = numbered(run.database.query_of(table))
    if keep_all:
        first = f"row_number() OVER (PARTITION BY {identifiers(keys)} ORDER BY {ROW}) = 1"
        names, rest = table.names, f"QUALIFY {first} ORDER BY {ROW}"
    else:
        names, rest = keys, f"GROUP BY {identifiers(keys)} ORDER BY min({ROW})"
    return run.derive(table, f"SELECT {identifiers(names)} FROM ({source}) {rest}", names)


def slice_rows(
    table: Table, run: Run, rows: list[int | str], head: int | None, tail: int | None
) -> Table:
    """Choose rows by their place in the group. They come group by group, in the order asked for."""
    source, keys = run.database.query_of(table), identifiers(table.groups)
    if head is not None and not keys:
        return run.derive(table, f"FROM ({source}) LIMIT {head}", table.names)
    place, order = '"#place"', [*map(identifier, table.groups)]
    window = f"OVER (PARTITION BY {keys} ORDER BY {ROW} {'DESC' * (tail is not None)})"
    counted = f"row_number() {window}" if keys else ROW
    if tail is not None and not keys:
        counted = f"(SELECT count(*) FROM ({source})) + 1 - {ROW}"
    source = f"SELECT *, {counted} AS {place} FROM ({numbered(source)})"
    if not rows:
        source, order = f"FROM ({source}) WHERE {place} <= {head or tail or 0}", [*order, ROW]
    else:
        ranges = [*map(_range, rows)]
        tests = [
            f"({place} BETWEEN {min(a, b)} AND {max(a, b)} AND ({place} - {a}) % {by} = 0)"
            for _, a, b, by in ranges
        ]
        drops = {is_dropped for is_dropped, *_ in ranges}
        if len(drops) > 1:
            raise InputError("some rows are kept and some dropped; use two steps")
        source = f"FROM ({source}) WHERE {'NOT' * any(drops)} ({' OR '.join(tests)})"
        if any(drops):
            order.append(ROW)
        else:  # A row comes as often as it is asked for.
            turns = ", ".join(
                f"CASE WHEN {test} THEN [{i}, abs({place} - {start})] END"
                for i, (test, (_, start, *_)) in enumerate(zip(tests, ranges, strict=True))
            )
            source = f'FROM (SELECT *, unnest([{turns}]) AS "#turn" FROM ({source}))'
            source, order = f'{source} WHERE "#turn" IS NOT NULL', [*order, '"#turn"']
    query = f"SELECT {identifiers(table.names)} FROM ({source}) ORDER BY {', '.join(order)}"
    return run.derive(table, query, table.names)


def _range(item: int | str) -> tuple[bool, int, int, int]:
    """Return whether a range is to be dropped, and its start, end and step."""
    text = str(item).replace("end", str(2**62))
    start, *others = map(int, text.removeprefix("-").split(":"))
    return text.startswith("-"), start, (others or [start])[0], (others[1:] or [1])[0]


def _type(table: Table, run: Run, text: str, query: str) -> str:
    """Return the type of the one column that a query gives. A fault is reported with the user's
    text.
    """
    try:
        return run.database.types(query)[0]
    except UnknownNameError as error:
        raise InputError(f"in {quoted(text)}, {unknown_column(str(error), table.names)}") from None
    except InputError as error:
        raise type(error)(f"in {quoted(text)}: {error}") from None


def _plain(sql: str, kind: str) -> str:
    """Give the columns the types that R and pandas have, and null for NaN."""
    if kind in ("DOUBLE", "FLOAT"):
        return f"nullif({sql}, 'nan'::{kind})"
    if kind == "INTERVAL":  # Parquet has no type for it.
        return f"epoch({sql})"
    if kind.startswith("DECIMAL") or kind == '"NULL"':
        return f"{sql}::DOUBLE"
    return f"{sql}::BIGINT" if kind in ("HUGEINT", "INTEGER") else sql

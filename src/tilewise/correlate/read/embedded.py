"""What a matrix says about its samples: GEO's descriptions, and the rows above the values."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from tilewise.correlate.prepare.names import make_unique
from tilewise.correlate.read.roles import KNOWN, Roles
from tilewise.io.files import open_bytes
from tilewise.io.head import Head, Line, split_rows
from tilewise.io.lines import rest_of_line
from tilewise.io.outline import Outline

Named = tuple[str, list[str]]

_GCT_NULL = "-666"
_GEO_LINE = re.compile(
    rb'"?!Sample_(title|source_name|characteristics|organism|platform_id|submission_date)', re.I
)


def of_columns(table: Outline, roles: Roles) -> dict[str, list[str]]:
    """Return the annotations of the samples in these columns, if they tell any apart."""
    rows = [row for row, why in roles.leading_rows if why != KNOWN]
    rows += [row for row in table.titles if row.filled == len(table.names) and not row.is_comment]
    named = [
        (
            row[0] or f"line {row.line}",
            ["" if row[i] == _GCT_NULL else row[i] for i in roles.values],
        )
        for row in rows
    ]
    if table.names[0] == "ID_REF" and table.separator:
        named += _of_geo(table, roles.values)
    return with_unique_names(named)


def with_unique_names(annotations: Iterable[Named]) -> dict[str, list[str]]:
    telling = [(name or "unnamed", cells) for name, cells in annotations if len(set(cells)) > 1]
    names = make_unique([name for name, _ in telling])
    return {name: cells for name, (_, cells) in zip(names, telling, strict=True)}


def _of_geo(table: Outline, fields: list[int]) -> Iterator[Named]:
    """A characteristic is `key: value`. Where a sample lacks one, its later ones move up a line, so
    they are gathered by key."""
    by_key = defaultdict[str, list[str]](lambda: [""] * len(fields))
    for cells in _geo_lines(table):
        name = cells[0].lower().removeprefix("!sample_").removesuffix("_ch1")
        for sample, i in enumerate(fields):
            cell, key = "".join(cells[i : i + 1]), name
            if name.startswith("characteristics") and ":" in cell:
                key, _, cell = (part.strip() for part in cell.partition(":"))
                key += name.removeprefix("characteristics")
            if cell:
                by_key[key][sample] = "; ".join(filter(None, (by_key[key][sample], cell)))
    yield from by_key.items()


def _geo_lines(table: Outline) -> Iterator[list[str]]:
    head = Head([], table.newline, True)
    with open_bytes(table.text) as file:
        for _ in range(table.header_line - 1):
            if _GEO_LINE.match(raw := rest_of_line(file, table.newline, table.path)):
                line = replace(head, lines=[Line(0, 0, 0, raw.rstrip(b"\r\n"))])
                yield from (row.cells for row in split_rows(line, table.separator))

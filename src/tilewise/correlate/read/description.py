"""The description of how an input was read, for the terminal and for `input.txt`."""

from collections import defaultdict
from itertools import compress

import numpy as np

from tilewise.correlate.read.roles import Roles
from tilewise.correlate.read.source import Source
from tilewise.runtime.errors import counted, quoted

_SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars", " ": "spaces"}


def describe_table(
    roles: Roles,
    id_column: int | None,
    symbol_column: int | None,
    rows_aside: list[tuple[int, str, str]],
) -> list[str]:
    """Say how a table was read, and name every row and column that was set aside."""
    table, facts = roles.table, []
    if table.separator:
        facts.append(f"header on line {table.header_line}" if table.header_line else "no header")
    facts += ["no ids, so the rows are numbered"] * (id_column is None)
    for noun, i in ("ids", id_column), ("symbols", symbol_column):
        facts += [] if i is None else [f"{noun} in column {i + 1}, {quoted(table.names[i])}"]
    if table.separator and table.text == table.path:
        separator, mark = _SEPARATORS[table.separator], table.spelling.decimal
        facts.append(f"separated by {separator}, with {mark!r} as the decimal mark")
    marks = [quoted(table.spelling.missing_word)] * bool(table.spelling.missing_word)
    facts += [f"{mark} is a missing value" for mark in marks + ["0"] * roles.zero_is_missing]

    aside = defaultdict(list)
    for i, why in sorted(roles.set_aside.items()):
        if i not in (id_column, symbol_column):
            aside["column", why].append(f"{quoted(table.names[i], 200)} (column {i + 1})")
    for title in table.titles:
        aside["line", "above the header"].append(f"{quoted(title[0])} (line {title.line})")
    for note in table.footnotes:
        aside["line", "below the table"].append(quoted(note[0]))
    for line, name, why in rows_aside:
        aside["row", why].append(f"{quoted(name, 200)} (line {line})")
    return ["; ".join(facts)] + [
        f"set aside {counted(len(names), noun)}, {why}: {', '.join(names)}"
        for (noun, why), names in aside.items()
    ]


def describe_join(sources: list[Source], shared: list[np.ndarray]) -> list[str]:
    """Say what a join left out. `shared` marks the features of each study that all have."""
    if len(sources) == 1:
        return []
    samples = sum(len(source.samples) for source in sources)
    lines = [
        f"joined {len(sources)} studies: {samples:,} samples x "
        f"{counted(int(shared[0].sum()), 'feature')} that all of them have"
    ]
    for source, kept in zip(sources, shared, strict=True):
        if lost := [quoted(name, 200) for name in compress(source.features, ~kept)]:
            lines.append(
                f"left out {counted(len(lost), 'feature')} of {source.path} that another study "
                f"lacks: {', '.join(lost)}"
            )
    return lines

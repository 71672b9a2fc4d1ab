"""The description of how an input was read, for the terminal and for `input.txt`."""

from collections import defaultdict
from itertools import compress

import numpy as np

from tilewise.correlate.read.expression import ExpressionFile
from tilewise.runtime.errors import counted, quoted

_SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", " ": "spaces"}


def describe(source: ExpressionFile) -> list[str]:
    """Say what the file was taken to hold, and name every row and column that was set aside."""
    table, samples, features = source.table, source.samples, source.features
    form = (
        f"separated by {_SEPARATORS[table.separator]}, with {table.decimal!r} as the decimal mark"
    )
    lines = [
        f"{source.path}: {counted(len(samples), 'sample')} x {counted(len(features), 'feature')}, "
        f"with {counted(source.rows.missing, 'missing value')}",
        f"samples in {source.settings.samples_in}, "
        f"from {quoted(samples[0], 200)} to {quoted(samples[-1], 200)}",
        f"header on line {table.header_line}; ids in column {source.id_column + 1}, "
        f"{quoted(table.names[source.id_column])}"
        + (f"; {form}" if table.text == table.path else ""),
    ]
    aside = defaultdict(list)
    for i, why in sorted(source.roles.set_aside.items()):
        if i != source.id_column:
            aside["column", why].append(f"{quoted(table.names[i], 200)} (column {i + 1})")
    for title in table.titles:
        aside["line", "above the header"].append(f"{quoted(title.cells[0])} (line {title.line})")
    for line, name, why in source.rows_aside:
        aside["row", why].append(f"{quoted(name, 200)} (line {line})")
    return lines + [
        f"set aside {counted(len(names), noun)}, {why}: {', '.join(names)}"
        for (noun, why), names in aside.items()
    ]


def describe_join(sources: list[ExpressionFile], shared: list[np.ndarray]) -> list[str]:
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

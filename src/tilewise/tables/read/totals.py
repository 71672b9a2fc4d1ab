"""The rows of a table that only sum up the others, and would count everything twice."""

from collections import Counter

import numpy as np
import pyarrow as pa

from tilewise.io.outline import Outline
from tilewise.io.parquet import is_number
from tilewise.io.summaries import find_summaries, statistic_named, statistics_named
from tilewise.runtime.errors import InputError, quoted, some
from tilewise.tables.columns import to_matrix
from tilewise.tables.table import Table

_MOST_ROWS = 2_000_000  # No spreadsheet has more, and programs write no totals.
_LABEL_COLUMNS, _NUMBER_COLUMNS, _FIRST_ROWS = 12, 12, 200


def find_totals(outline: Outline, table: Table, setting: str) -> tuple[list[int], list[str]]:
    """Return the rows to leave out, and notes on them."""
    numeric = [field.name for field in table.schema if is_number(field.type)]
    if (
        setting == "keep"
        or not numeric
        or not 2 < table.rows <= _MOST_ROWS
        or not _may_have(outline)
    ):
        return [], []
    labels, values = _load(table, numeric[-_NUMBER_COLUMNS:])
    found, unproven = find_summaries(labels, values, is_mixed=True)
    unlabelled = [row for row in found if labels[row] and not statistic_named(labels[row])]
    if setting == "auto" and (doubtful := unlabelled + unproven):
        row = doubtful[0]
        how = f"is the {found[row]} of the others" if row in found else "is the largest"
        raise InputError(
            f"{outline.path}, row {row + 1:,}: {quoted(labels[row])} may sum up the other rows, or "
            f"be one of them, as it {how}; set totals: drop, or totals: keep"
        )
    # In a long table, Total may be one of a column's categories, to be chosen by a filter.
    uses = Counter(labels)
    recurring = [row for row in found if labels[row] and uses[labels[row]] > 1]
    is_category = recurring == [*found] and any("sub" not in labels[r].lower() for r in found)
    if setting == "auto" and is_category:
        return [], [f"the rows {quoted(labels[min(found)])} sum up others, and are kept"]
    rows = sorted({*found, *unproven})
    listed = some([f"{row + 1:,} ({quoted(labels[row])})" for row in rows])
    return rows, [f"left out the rows that only sum up others: {listed}"] if rows else []


def _may_have(outline: Outline) -> bool:
    """Tell from the first and last rows whether the whole table is worth a look."""
    rows = [*{row.start: row for row in outline.head[:_FIRST_ROWS] + outline.tail}.values()]
    if statistics_named([cell for row in rows for cell in row.cells[:_LABEL_COLUMNS]]):
        return True
    last = (row.cells[: len(outline.names)][-_NUMBER_COLUMNS:] for row in rows)
    numbers = [outline.spelling.to_floats(cells) for cells in last]
    sizes = np.abs([own for own in numbers if len(own) == len(numbers[-1])])
    is_large = sizes[[0, -1]] > 0.49 * np.nansum(sizes, axis=0)
    return bool(is_large.any()) or not rows[-1][0]


def _load(table: Table, numeric: list[str]) -> tuple[list[str], np.ndarray]:
    """Return each row's label, which is the text that names a statistic or else the first."""
    texts = [field.name for field in table.schema if field.type == pa.string()][:_LABEL_COLUMNS]
    first = [name for name in table.names[:1] if name not in texts]
    rows = pa.concat_tables(
        table.read(b).select([*{*first, *texts, *numeric}]) for b in table.blocks
    )
    columns = [rows[name].cast(pa.string()).fill_null("").to_pylist() for name in first + texts]
    labels = [*columns[0]]
    for cells in reversed(columns):
        for row in statistics_named(cells):
            labels[row] = cells[row]
    return labels, to_matrix(rows, numeric).T

"""Whether numbers in a table's first column are ids, or the first measurements."""

import numpy as np

from tilewise.correlate.read.columns import Columns
from tilewise.correlate.read.likeness import is_whole, present
from tilewise.correlate.read.settings import ReadSettings
from tilewise.io.shape import is_id_heading
from tilewise.io.spelling import is_value
from tilewise.runtime.errors import InputError, quoted

_SMALLEST_CODE = 100  # Smaller whole numbers, such as ages, are seldom ids unless they rise.


def is_headed_as_ids(columns: Columns, fields: list[int]) -> bool:
    """A sample may be called WT_ID or Sample_A, and stand first in a file without ids."""
    others = [i for i in fields if i]
    if not (is_id_heading(columns.names[0]) or columns.table.gct_sizes):
        return False
    if not (others and columns.is_in_a_series(0, others)):
        return True
    likeness = columns.likeness(0, others)
    are_all_so = all(is_id_heading(columns.names[i]) for i in others)
    return not (likeness.is_as_a_sample or (are_all_so and not likeness.differs))


def holds_values(columns: Columns, others: list[int], settings: ReadSettings) -> bool:
    """Judge beside the `others`, which are taken for values. Stop if it may be either."""
    name, values = columns.plain_names[0], present(columns.values(0))
    if not all(map(is_value, columns.cells(0))):
        return False
    if not (name and others and len(values)):
        return bool(name and settings.id_column)
    if settings.id_column or settings.sample_columns:
        return True
    likeness = columns.likeness(0, others)
    is_distinct = len(set(values)) == len(values) == len(columns.rows)
    is_rising = len(values) > 3 and bool((np.diff(values) > 0).all())
    if columns.table.header_line and columns.is_in_a_series(0, others) and not likeness.is_far:
        return True
    is_apart = is_rising or (is_distinct and settings.samples_in == "columns" and likeness.differs)
    if likeness.is_as_a_sample or not (is_whole(values) or is_apart):
        return True
    if not is_distinct and (settings.samples_in == "rows" or likeness.is_judged):
        return settings.samples_in == "rows" or not likeness.differs
    is_plain = is_rising or likeness.differs or not likeness.is_judged
    if settings.samples_in == "rows" and likeness.is_judged:  # Features differ in any way.
        is_plain = is_rising or values.min() >= _SMALLEST_CODE
    if is_distinct and (is_plain or columns.is_in_a_series(others[0], others)):
        return False
    raise InputError(
        f"{columns.table.place}: the first column, {quoted(columns.names[0])}, may hold ids or "
        f'measurements; set id_column: "{columns.names[0]}" or, if there are no ids, '
        'sample_columns: "*"'
    )

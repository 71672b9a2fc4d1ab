"""The sums that fall in a partner's gaps, at a cost in proportion to the number of gaps."""

import numpy as np

from tilewise.runtime.compiling import kernel


@kernel
def add_rows(
    values: np.ndarray,
    present: np.ndarray,
    partners: np.ndarray,
    rows: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add each of `rows` to the counts, totals and squares of the partner that lacks it."""
    for gap in range(len(rows)):
        row, flags = values[rows[gap]], present[rows[gap]]
        counts, totals, squares = (
            sums[0, partners[gap]],
            sums[1, partners[gap]],
            sums[2, partners[gap]],
        )
        for i in range(len(row)):
            counts[i] += flags[i]
            totals[i] += row[i]
            squares[i] += row[i] * row[i]

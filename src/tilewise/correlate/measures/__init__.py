"""The measures. One table serves matrices, networks and the library.

The table is data: a result's recipe holds its own measure's row, so another row remakes nothing.

A measure's module has `compare(left, right, threads, single)`, which takes two sets of `Vectors`
and returns two arrays: the measure of every pair (NaN if undefined), and the number of positions
that the pair has in common. For a set against itself, only the upper triangle and the diagonal
count. `single` allows products in single precision.

Euclidean, Pearson and Spearman are fast because they are one matrix product, streamed over the
blocks (`sums`). They stay exact because each knows for which pairs that is not enough, and does
those again one by one (`direct`, `rerank`). Kendall has no such shortcut, and counts (`counters`,
`signs`).
"""

from tilewise.correlate.measures.measure import Measure

_PRODUCT = 5e-11  # The seconds of a measure that is a matrix product

MEASURES = {
    "euclidean": Measure(
        "Euclidean distance",
        f"{__name__}.euclidean",
        is_distance=True,
        seconds=_PRODUCT,
        seconds_with_gaps=4 * _PRODUCT,
    ),
    "pearson": Measure(
        "Pearson correlation",
        f"{__name__}.pearson",
        is_pearson=True,
        seconds=_PRODUCT,
        seconds_with_gaps=4 * _PRODUCT,
    ),
    "spearman": Measure(
        "Spearman correlation",
        f"{__name__}.spearman",
        on_ranks=True,
        is_pearson=True,
        seconds=_PRODUCT,
    ),
    "kendall": Measure("Kendall's tau-b", f"{__name__}.kendall", on_ranks=True, is_kendall=True),
}
CORRELATIONS = [name for name, measure in MEASURES.items() if not measure.is_distance]

"""Correlations and distances between the columns of a matrix."""

import sys
from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.typing import ArrayLike

from tilewise.correlate.measures import CORRELATIONS, MEASURES
from tilewise.correlate.measures.measure import Measure
from tilewise.correlate.measures.pairwise import pairwise_values
from tilewise.correlate.measures.vectors import InMemory
from tilewise.library.arguments import Labelled, as_matrix, one_of, using_threads, whole_number
from tilewise.runtime.errors import InputError
from tilewise.runtime.machine import memory_limit

if TYPE_CHECKING:
    import pandas as pd

Matrix: TypeAlias = "pd.DataFrame | ArrayLike"


def cor(
    x: Matrix,
    method: str = "pearson",
    *,
    against: "Matrix | None" = None,
    min_overlap: int = 3,
    threads: int | None = None,
) -> Any:
    """Correlate every column of `x` with every other, as R's `cor` does on complete pairs.

    Args:
        x: An array or a data frame of numbers, in which NaN is a missing value.
        method: "pearson", "spearman" or "kendall", which is tau-b.
        against: A second matrix with the same rows, whose columns are then the result's.
        min_overlap: A pair with fewer values in common is NaN, as is one with a constant column.
            It is never taken as more than the number of rows.
        threads: How many cores to use. The default is all.

    Returns:
        A square matrix: a data frame with the columns' names for a data frame, or else an array.

    >>> cor([[1, 1], [2, 3], [3, 2], [4, 4]], "spearman").round(3).tolist()
    [[1.0, 0.8], [0.8, 1.0]]
    """
    measure = MEASURES[one_of(method, CORRELATIONS, "method")]
    return _compare(measure, x, against, min_overlap, threads, as_distances=False)


def distances(
    x: Matrix,
    method: str = "pearson",
    *,
    against: "Matrix | None" = None,
    min_overlap: int = 3,
    threads: int | None = None,
) -> Any:
    """Return the distance between every two columns of `x`, as `hclust` takes it.

    For a correlation it is 1 - r. The method "euclidean" gives R's `dist`, which scales a sum with
    missing values up to the full length. The arguments and the result are otherwise those of `cor`.

    >>> distances([[0, 3], [0, 4]], "euclidean").tolist()
    [[0.0, 5.0], [5.0, 0.0]]
    """
    measure = MEASURES[one_of(method, MEASURES, "method")]
    return _compare(measure, x, against, min_overlap, threads, as_distances=True)


def _compare(
    measure: Measure,
    x: Matrix,
    against: "Matrix | None",
    min_overlap: int,
    threads: int | None,
    *,
    as_distances: bool,
) -> Any:
    first = as_matrix(x, "x")
    second = first if against is None else _same_rows(first, as_matrix(against, "against"))
    if (size := 8 * first.values.shape[1] * second.values.shape[1]) > memory_limit():
        raise InputError(
            f"x has {first.values.shape[1]:,} columns, so the result would need {size / 1e9:,.0f} "
            "GB of memory; transpose x if you mean its rows, or use top_edges"
        )
    left = InMemory(first.values.T)
    right = left if against is None else InMemory(second.values.T)
    min_overlap = whole_number(min_overlap, "min_overlap")
    with using_threads(threads) as count:
        values = pairwise_values(measure, left, right, min_overlap, count)
    values = measure.to_distances(values) if as_distances else values
    if first.columns is None and second.columns is None:
        return values
    return sys.modules["pandas"].DataFrame(values, first.columns, second.columns, copy=False)


def _same_rows(first: Labelled, second: Labelled) -> Labelled:
    if len(first.values) != len(second.values):
        raise InputError(
            f"x has {len(first.values):,} rows, and against has {len(second.values):,}; "
            "give both the same rows"
        )
    if (
        first.index is not None
        and second.index is not None
        and not first.index.equals(second.index)
    ):
        raise InputError("x and against have different indexes; use against.loc[x.index]")
    return second

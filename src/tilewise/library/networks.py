"""The strongest correlations, without the matrix of them all."""

from numbers import Real
from typing import Literal

import pandas as pd
from numpy.typing import ArrayLike

from tilewise.correlate.measures import CORRELATIONS, MEASURES
from tilewise.correlate.measures.tiling import count_blocks, equal_spans
from tilewise.correlate.measures.vectors import InMemory
from tilewise.correlate.network.edges import Candidates
from tilewise.correlate.network.merge import merge_candidates
from tilewise.correlate.network.selection import Selection
from tilewise.correlate.network.tile import find_candidates
from tilewise.correlate.prepare.names import make_unique
from tilewise.library.arguments import as_matrix, one_of, using_threads, whole_number
from tilewise.runtime.errors import InputError


def top_edges(
    x: pd.DataFrame | ArrayLike,
    k: int | None = None,
    *,
    min_abs: float | None = None,
    method: str = "pearson",
    between: Literal["features", "samples"] = "features",
    min_overlap: int = 10,
    threads: int | None = None,
) -> pd.DataFrame:
    """Find the strongest correlations between the features of `x`, which are its rows.

    Args:
        x: An array or a data frame of features by samples, in which NaN is a missing value.
        k: Keep so many partners of each source, by absolute value. Without `min_abs` it is 50.
        min_abs: Keep only pairs whose absolute value is at least this.
        method: "pearson", "spearman" or "kendall".
        between: With "samples", the nodes are the columns.
        min_overlap: A pair with fewer values in common is not tested.
        threads: How many cores to use. The default is all.

    Returns:
        The rows of a network's `edges.parquet`: source, target, value, p_value, q_value, overlap
        and rank. The nodes are an array's row numbers, or a data frame's labels, where a repeated
        one becomes TP53.1.

    >>> top_edges([[1, 2, 3, 4], [2, 4, 6, 9], [4, 1, 3, 2]], k=1).target.tolist()
    [1, 0, 0]
    """
    measure, given = MEASURES[one_of(method, CORRELATIONS, "method")], as_matrix(x, "x")
    selection, min_overlap = _selection(k, min_abs), whole_number(min_overlap, "min_overlap")
    values, labels = given.values, given.index
    if one_of(between, ["features", "samples"], "between") == "samples":
        values, labels = values.T, given.columns
    vectors, length = values.shape
    selection.check_size(vectors, length)
    spans = equal_spans(vectors, count_blocks("auto", vectors, length, is_network=True))
    blocks = [InMemory(values[span]) for span in spans]
    with using_threads(threads) as count:

        def candidates_of(left: int, right: int) -> Candidates:
            pair = blocks[left], blocks[right]
            return find_candidates(measure, *pair, selection, min_overlap, count)

        network = merge_candidates(candidates_of, spans, length, measure, selection, count)
    columns = network.columns(network.sources, network.places)
    if labels is not None:
        labels = labels if labels.is_unique else pd.Index(make_unique([*map(str, labels)]))
        columns |= {end: labels.take(columns[end]) for end in ("source", "target")}
    return pd.DataFrame(columns, copy=False)


def _selection(k: int | None, min_abs: float | None) -> Selection:
    if min_abs is None:
        return Selection(whole_number(50 if k is None else k, "k"), None)
    if not (isinstance(min_abs, Real) and 0 < min_abs <= 1):
        raise InputError(f"min_abs cannot be {min_abs!r}; give a number above 0 and up to 1")
    return Selection(None if k is None else whole_number(k, "k"), float(min_abs))

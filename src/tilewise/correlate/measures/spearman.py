"""Spearman's rho, as R's `cor(method = "spearman", use = "pairwise.complete.obs")`.

It is Pearson's r of the ranks. R ranks each pair's common values afresh, which gives other ranks
only where one vector has a value that the other lacks.
"""

import numpy as np

from tilewise.correlate.measures import pearson
from tilewise.correlate.measures.vectors import Vectors


def compare(
    left: Vectors, right: Vectors, threads: int, single: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    sums = pearson.centred_sums(left, right, threads, single)
    values, again = pearson.from_sums(sums)
    count = sums.count
    again |= (count < sums.x.own_count) | (count < sums.y.own_count)
    del sums
    if again.any():
        from tilewise.correlate.measures import rerank  # Loading numba takes 0.2 s.

        values = np.where(again, rerank.correlations(left, right, again, threads), values)
    return values, count

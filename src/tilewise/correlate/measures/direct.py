"""Pearson and Euclidean straight from their definitions, for the pairs whose sums cancel."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tilewise.correlate.measures.vectors import Vectors
from tilewise.runtime.compiling import inlined, kernel, summing_loop
from tilewise.runtime.progress import Progress
from tilewise.runtime.threads import ordered_map, slices

_LOADED_VALUES = 1 << 25  # Of each block at a time
_TASK_VECTORS = 8

PairKernel = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def recompute(
    measure: PairKernel,
    left: Vectors,
    right: Vectors,
    wanted: np.ndarray,
    values: np.ndarray,
    threads: int,
) -> None:
    """Overwrite the `wanted` entries of `values`. Only the vectors involved are loaded."""
    wanted = np.triu(wanted) if left == right else wanted
    progress = Progress("recomputing close pairs", int(wanted.sum()))
    step = _LOADED_VALUES // left.length
    for rows in _in_batches(wanted, step):
        xs = left.vectors(rows)
        for columns in _in_batches(wanted[rows].T, step):
            among = np.ix_(rows, columns)
            found = values[among]
            task = partial(_run, measure, xs, right.vectors(columns), wanted[among], found)
            for pairs in ordered_map(task, slices(len(rows), _TASK_VECTORS), threads):
                progress.advance(pairs)
            values[among] = found
            del task  # So that the next batch does not join this one in memory
        del xs


def _run(
    measure: PairKernel,
    xs: np.ndarray,
    ys: np.ndarray,
    wanted: np.ndarray,
    values: np.ndarray,
    rows: slice,
) -> int:
    y_rows, x_rows = np.nonzero(wanted[rows].T)  # Each y meets all its x while it is in the cache.
    values[rows][x_rows, y_rows] = measure(xs[rows], ys, np.column_stack([x_rows, y_rows]))
    return len(x_rows)


def _in_batches(wanted: np.ndarray, size: int) -> list[np.ndarray]:
    """Return the rows that hold a wanted pair, so many at a time."""
    rows = np.flatnonzero(wanted.any(axis=1))
    return [rows[batch] for batch in slices(len(rows), size)]


@kernel
def squared_distances(xs: np.ndarray, ys: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    return np.array([_squared_distance(xs[i], ys[j]) for i, j in pairs])


@kernel
def correlations(xs: np.ndarray, ys: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    return np.array([_correlation(xs[i], ys[j]) for i, j in pairs])


@summing_loop
def _squared_distance(x: np.ndarray, y: np.ndarray) -> float:
    total = 0.0
    for k in range(len(x)):
        square = (x[k] - y[k]) ** 2
        total += 0.0 if np.isnan(square) else square
    return total


@inlined
def _correlation(x: np.ndarray, y: np.ndarray) -> float:
    """Values are taken from the first common one, so that a constant vector gives 0 / 0."""
    count = 0
    x_first = y_first = x_mean = y_mean = 0.0
    for k in range(len(x)):
        if not np.isnan(x[k] + y[k]):
            if count == 0:
                x_first, y_first = x[k], y[k]
            count += 1
            x_mean += x[k] - x_first
            y_mean += y[k] - y_first
    x_mean, y_mean = x_mean / count, y_mean / count
    xx = yy = xy = 0.0
    for k in range(len(x)):
        if not np.isnan(x[k] + y[k]):
            dx, dy = (x[k] - x_first) - x_mean, (y[k] - y_first) - y_mean
            xx, yy, xy = xx + dx * dx, yy + dy * dy, xy + dx * dy
    return xy / (np.sqrt(xx) * np.sqrt(yy))

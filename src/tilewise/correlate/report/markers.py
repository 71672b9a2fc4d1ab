"""The features that set each cluster apart from all other samples, by Welch's t-test.

The cuts of a tree nest, so one pass over the blocks, which sums each feature within the finest
clusters, serves them all.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import stdtr

from tilewise.correlate.cohort import Cohort
from tilewise.correlate.report.columns import read_cuts, write_rows
from tilewise.correlate.report.statistics import indicators, q_values, ratio
from tilewise.correlate.report.values import SLAB_VALUES

_EACH_WAY = 100
_COLUMNS = [
    "k",
    "cluster",
    "feature",
    "direction",
    "mean",
    "mean_others",
    "t",
    "p_value",
    "q_value",
]


def find_markers(blocks: Path, clusters: Path, markers: Path) -> None:
    cohort, (_, cuts) = Cohort(blocks), read_cuts(clusters)
    write_rows(markers, _COLUMNS, _rows(cohort, cuts) if cuts else [])


def _rows(cohort: Cohort, cuts: dict[int, np.ndarray]) -> Iterator[tuple[object, ...]]:
    finest = indicators(cuts[max(cuts)])
    shifts, sums = _sums(cohort, finest)

    @cache  # Most clusters occur in several cuts.
    def markers_of(parts: tuple[bool, ...]) -> list[tuple[object, ...]]:
        inside = np.array(parts, float)
        scores, (mean, others, *test) = _welch(sums @ inside, sums @ (1 - inside))
        table = np.column_stack([mean + shifts, others + shifts, *test])
        return [
            (cohort.features[i], direction, *table[i])
            for direction, signed in (("higher", scores), ("lower", -scores))
            for i in np.argsort(-signed, kind="stable")[:_EACH_WAY]
            if signed[i] > 0
        ]

    firsts = finest.argmax(axis=0)
    for k, cut in cuts.items():
        for cluster in range(k):
            yield from ((k, cluster + 1, *row) for row in markers_of((*(cut[firsts] == cluster),)))


def _sums(cohort: Cohort, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A shift for each feature, and by feature and cluster the number of values, their sum and
    their sum of squares. The shift is one of the feature's values, so a large mean costs no digits.
    """
    features = len(cohort.features)
    shifts, sums = np.full(features, np.nan), np.zeros((3, features, members.shape[1]))
    first = 0
    for block in cohort.blocks:
        own, start = members[first : first + block.width], 0
        for slab in block.slabs(max(SLAB_VALUES // block.width, 1)):
            rows = slice(start, start + len(slab))
            if (unseen := np.isnan(shifts[rows])).any():
                shifts[rows] = np.where(unseen, np.fmax.reduce(slab, axis=1), shifts[rows])
            centred = slab - shifts[rows, None]
            sums[0, rows] += own.sum(axis=0)
            if (gaps := np.isnan(centred)).any():
                centred[gaps] = 0
                sums[0, rows] -= gaps @ own
            sums[1, rows] += centred @ own
            sums[2, rows] += np.square(centred, out=centred) @ own
            start = rows.stop
        first += block.width
    return shifts, sums


def _welch(inside: np.ndarray, outside: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """A score to rank by; and both means, t, p and q."""
    counts, sums, squares = np.stack([inside, outside], axis=1)
    means = ratio(sums, counts)
    scatter = squares - sums * means
    scatter[scatter < 1e-12 * squares] = 0  # Only rounding is left of it.
    errors = ratio(scatter, counts * (counts - 1))
    error, difference = errors.sum(axis=0), means[0] - means[1]
    with np.errstate(divide="ignore", invalid="ignore"):
        t = difference / np.sqrt(error)
        freedom = error**2 / (errors**2 / (counts - 1)).sum(axis=0)
        p = np.where(np.isinf(t), 0, 2 * stdtr(freedom, -np.abs(t)))
        # In a small cluster, many features vary little by chance, and Welch's t favours those. The
        # pooled error does not, but favours a single wild value. So the larger error ranks them.
        pooled = scatter.sum(axis=0) / (counts.sum(axis=0) - 2) * (1 / counts).sum(axis=0)
        scores = difference / np.sqrt(np.maximum(error, pooled))
    return scores, [*means, t, p, q_values(p)]

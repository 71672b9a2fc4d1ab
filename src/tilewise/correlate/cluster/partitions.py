"""Statistics of partitions: silhouettes, blending and the adjusted Rand index."""

from itertools import combinations

import numpy as np

from tilewise.correlate.arithmetic import ratio


def cross_table(a: np.ndarray, b: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    return np.bincount(a * shape[1] + b, minlength=shape[0] * shape[1]).reshape(shape)


def indicators(clusters: np.ndarray) -> np.ndarray:
    """Return a column of 0 and 1 for each cluster."""
    return np.eye(clusters.max() + 1)[clusters]


def silhouettes(sums: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Return Rousseeuw's widths, from each member's sum of distances to each cluster. As in R, the
    only member of a cluster has 0."""
    sizes, own = np.bincount(clusters), (np.arange(len(clusters)), clusters)
    within, means = ratio(sums[own], sizes[clusters] - 1), sums / sizes
    means[own] = np.inf
    nearest = means.min(axis=1)
    return np.nan_to_num(ratio(nearest - within, np.maximum(nearest, within)))


def blending(squares: np.ndarray, clusters: np.ndarray, among: np.ndarray) -> float:
    """Measure how far the two least distinct of the clusters `among` run into each other. It is 0
    where there is a gap between them, and about 1 or more where they belong to one continuum.

    On the line through both centres, their members in a window at the midpoint are counted against
    those in a window at the less crowded centre. `squares` holds each member's sum of squared
    distances to each cluster. Its means, which leave the member itself out, place it on that line.
    """
    means, worst = ratio(squares, np.bincount(clusters) - indicators(clusters)), 0.0
    for a, b in combinations(among, 2):
        in_a, in_b = (means[clusters == c, a] - means[clusters == c, b] for c in (a, b))
        start, span = in_a.mean(), in_b.mean() - in_a.mean()
        places = (np.concatenate([in_a, in_b]) - start) / (span or 1)
        at_a, between, at_b = np.histogram(places, [-0.25, 0.25, 0.75, 1.25])[0]
        worst = max(worst, between / max(min(at_a, at_b), 1) if span > 0 else 1)
    return worst


def adjusted_rand(a: np.ndarray, b: np.ndarray) -> float:
    def pairs(counts: np.ndarray) -> float:
        return float((counts * (counts - 1) / 2).sum())

    table = cross_table(a, b, (a.max() + 1, b.max() + 1))
    in_a, in_b = pairs(table.sum(axis=1)), pairs(table.sum(axis=0))
    by_chance, most = in_a * in_b / max(pairs(table.sum()), 1), (in_a + in_b) / 2
    return (pairs(table) - by_chance) / (most - by_chance) if most > by_chance else 1.0

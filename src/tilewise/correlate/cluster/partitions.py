"""Statistics of partitions: silhouettes and the adjusted Rand index."""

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


def adjusted_rand(a: np.ndarray, b: np.ndarray) -> float:
    def pairs(counts: np.ndarray) -> float:
        return float((counts * (counts - 1) / 2).sum())

    table = cross_table(a, b, (a.max() + 1, b.max() + 1))
    in_a, in_b = pairs(table.sum(axis=1)), pairs(table.sum(axis=0))
    by_chance, most = in_a * in_b / max(pairs(table.sum()), 1), (in_a + in_b) / 2
    return (pairs(table) - by_chance) / (most - by_chance) if most > by_chance else 1.0

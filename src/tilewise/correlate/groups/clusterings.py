"""Four kinds of clustering of one view, which err in different ways.

k-means on the leading principal components ignores noise but favours equal sizes. Ward's tree sees
every direction. Average linkage lets small groups stand apart. The spectral clustering of a graph
of nearest neighbours follows groups of any shape.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import eigh

from tilewise.correlate.arithmetic import squares_between, unit_rows
from tilewise.correlate.cluster.hclust import cut_square
from tilewise.correlate.groups.kmeans import kmeans

Clusterings = dict[int, list[np.ndarray]]  # By k


def clusterings(products: np.ndarray, ks: Sequence[int], seed: int) -> Clusterings:
    """Cluster points, given their inner products, into each of these numbers of clusters."""
    squares = squares_between(products)
    components = principal_components(products, max(ks) + 1)
    _, spectral = leading_eigenvectors(normalised(_neighbour_graph(squares)), max(ks))
    ward, average = cut_square(np.sqrt(squares), "ward.D2", ks), cut_square(squares, "average", ks)
    rngs = {k: np.random.default_rng([seed, k]) for k in ks}
    return {
        k: [
            kmeans(components[:, : k + 1], k, 5, rng),
            kmeans(unit_rows(spectral[:, :k]), k, 3, rng),
            ward[k],
            average[k],
        ]
        for k, rng in rngs.items()
    }


def principal_components(products: np.ndarray, count: int) -> np.ndarray:
    """Return the points' coordinates along their leading principal axes."""
    means = products.mean(axis=0)
    variances, axes = leading_eigenvectors(products - means - means[:, None] + means.mean(), count)
    return np.asarray(axes * np.sqrt(np.maximum(variances, 0)))


def normalised(graph: np.ndarray) -> np.ndarray:
    """Scale a graph's weights so that each of its separate pieces has an eigenvalue of 1."""
    scales = graph.sum(axis=0) ** -0.5
    return np.asarray(graph * scales * scales[:, None])


def leading_eigenvectors(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the largest eigenvalues of a symmetric matrix, falling, and their vectors."""
    size = len(matrix)
    values, vectors = eigh(matrix, subset_by_index=(max(size - count, 0), size - 1))
    return values[::-1], vectors[:, ::-1]


def _neighbour_graph(squares: np.ndarray) -> np.ndarray:
    size = len(squares)
    neighbours = min(max(size // 8, min(5, size // 3)), 15)
    is_near = squares <= np.partition(squares, neighbours, axis=1)[:, [neighbours]]
    return np.asarray(np.add(is_near, is_near.T, dtype=np.float32) + np.float32(0.01 / size))

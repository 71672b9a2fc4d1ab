"""k-means, from several starts by k-means++ (Arthur and Vassilvitskii, 2007)."""

import numpy as np

from tilewise.runtime.compiling import inlined, kernel

_MOST_ROUNDS = 50


def kmeans(points: np.ndarray, k: int, starts: int, rng: np.random.Generator) -> np.ndarray:
    """Return the cluster of each row. With at least k rows, no cluster is empty."""
    by_axis = np.ascontiguousarray(points.T, np.float32)
    return np.asarray(_best_of_starts(by_axis, rng.random((starts, k))))


@kernel
def _best_of_starts(points: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """The points are columns, so that each loop over them is vectorised."""
    (axes, count), k = points.shape, draws.shape[1]
    centres, sizes = np.empty((k, axes), np.float32), np.empty(k, np.int32)
    squares, nearest = np.empty(count, np.float32), np.empty(count, np.float32)
    clusters, best, least = np.empty(count, np.int32), np.zeros(count, np.int32), np.inf
    for start in draws:
        nearest[:] = np.inf
        for cluster in range(k):
            seed = _drawn(nearest, start[cluster]) if cluster else int(start[0] * count)
            for axis in range(axes):
                centres[cluster, axis] = points[axis, seed]
            _claim(points, centres[cluster], cluster, squares, nearest, clusters)
        loss = np.inf
        for _ in range(_MOST_ROUNDS):
            _move_centres(points, clusters, nearest, centres, sizes)
            before, loss = loss, _total(nearest)
            if loss >= before:
                break
            nearest[:] = np.inf
            for cluster in range(k):
                _claim(points, centres[cluster], cluster, squares, nearest, clusters)
        if loss < least:
            least, best, clusters = loss, clusters, best
    return best


@inlined
def _total(values: np.ndarray) -> float:
    total = 0.0
    for value in values:
        total += value
    return total


@inlined
def _drawn(weights: np.ndarray, draw: float) -> int:
    left = draw * _total(weights)
    for i in range(len(weights)):
        left -= weights[i]
        if left < 0:
            return i
    return len(weights) - 1


@inlined
def _claim(
    points: np.ndarray,
    centre: np.ndarray,
    cluster: int,
    squares: np.ndarray,
    nearest: np.ndarray,
    clusters: np.ndarray,
) -> None:
    """Give a cluster the points that are nearer to its centre than to any before it."""
    squares[:] = 0
    for axis in range(len(centre)):
        for i in range(len(squares)):
            gap = points[axis, i] - centre[axis]
            squares[i] += gap * gap
    for i in range(len(squares)):
        clusters[i] = cluster if squares[i] < nearest[i] else clusters[i]
        nearest[i] = min(squares[i], nearest[i])


@inlined
def _move_centres(
    points: np.ndarray,
    clusters: np.ndarray,
    nearest: np.ndarray,
    centres: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Move each centre to its points' mean. An empty cluster first takes the worst placed point."""
    sizes[:], centres[:] = 0, 0
    for cluster in clusters:
        sizes[cluster] += 1
    for cluster in range(len(sizes)):
        if not sizes[cluster]:
            worst = -1
            for i in range(len(clusters)):
                if sizes[clusters[i]] > 1 and (worst < 0 or nearest[i] > nearest[worst]):
                    worst = i
            sizes[clusters[worst]] -= 1
            clusters[worst], sizes[cluster] = cluster, 1
    for i in range(len(clusters)):
        for axis in range(len(points)):
            centres[clusters[i], axis] += points[axis, i]
    for cluster in range(len(sizes)):
        for axis in range(len(points)):
            centres[cluster, axis] /= sizes[cluster]

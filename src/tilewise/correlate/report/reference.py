"""How much would the clusters explain, if there were no groups?

A long cloud of points splits in the same place in every resample, so stability proves no groups.
The reference is one Gaussian cloud of the data's own shape: the matrix gives the points' spread
along each principal axis, and new points get that spread and otherwise random coordinates. For a
Gaussian cloud of any covariance, that leaves the distribution as it was (a rotation test).
"""

from collections.abc import Iterator

import numpy as np

from tilewise.correlate.methods import METHODS
from tilewise.correlate.report.consensus import cluster
from tilewise.correlate.report.distances import squared
from tilewise.correlate.report.statistics import indicators

CLOUDS = 99


def compare_with_clouds(
    distances: np.ndarray,
    spreads: np.ndarray,
    method: str,
    linkage: str,
    ks: list[int],
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """The shares of variation that lie between clusters, with a column for each k: a row for the
    data, then one for each cloud. And p-values, which allow for the trying of several k (Westfall
    and Young's maximum)."""

    def shares(matrix: np.ndarray) -> list[float]:
        squares = squared(matrix, method)
        return [_explained(squares, cut) for cut in cluster(matrix, linkage, ks).values()]

    clouds = _clouds(_inner_products(distances, spreads, method), rng)
    scores = np.array([shares(distances), *(shares(_distances(c, method)) for c in clouds)])
    z = (scores - scores.mean(axis=0)) / np.maximum(scores.std(axis=0), 1e-9)
    return scores, (z.max(axis=1)[:, None] >= z[0]).mean(axis=0)


def _explained(squares: np.ndarray, clusters: np.ndarray) -> float:
    members, total = indicators(clusters), squares.sum() / len(squares)
    within = ((squares @ members * members).sum(axis=0) / members.sum(axis=0)).sum()
    return 1 - within / total if total > 1e-12 * squares.max() else 0.0


def _inner_products(distances: np.ndarray, spreads: np.ndarray, method: str) -> np.ndarray:
    if METHODS[method].is_distance:
        squares = distances**2
        means = squares.mean(axis=0)
        return (means + means[:, None] - means.mean() - squares) / 2
    r = np.sin(np.pi / 2 * (1 - distances)) if method == "kendall" else 1 - distances
    # A correlation scales all vectors to one length, which bends a long cloud until its ends look
    # like groups. So they get lengths again: those that give each as much of the profile that they
    # share, which ignores sequencing depth, or without such a profile their own.
    shared = r.mean(axis=0)
    floor = np.quantile(shared, 0.05)
    lengths = 1 / np.maximum(shared, floor / 2) if floor > 0.2 else spreads
    return r * lengths * lengths[:, None]


def _distances(products: np.ndarray, method: str) -> np.ndarray:
    squares = products.diagonal()
    if METHODS[method].is_distance:
        return np.sqrt(np.maximum(squares + squares[:, None] - 2 * products, 0))
    scale = squares**-0.5
    r = np.clip(products * scale * scale[:, None], -1, 1)
    return 1 - (2 / np.pi * np.arcsin(r) if method == "kendall" else r)


def _clouds(products: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """The inner products of each cloud, whose centre and principal variances are the data's."""
    size = len(products)
    variances, axes = np.linalg.eigh(products)
    points = axes * np.sqrt(np.maximum(variances, 0))
    centre = points.mean(axis=0)
    _, lengths, principal = np.linalg.svd(points - centre)
    centre = principal @ centre
    for i in range(CLOUDS):
        # Shuffling a large random basis serves as well as a new one, at a fraction of the cost.
        if i % max(size // 20, 1) == 0:
            noise = np.column_stack([np.ones(size), rng.normal(size=(size, size - 1))])
            basis = np.linalg.qr(noise).Q[:, 1:]
        cloud = np.tile(centre, (size, 1))
        signs = rng.choice([-1, 1], size - 1)
        cloud[:, :-1] += basis[:, rng.permutation(size - 1)] * (signs * lengths[:-1])
        yield cloud @ cloud.T

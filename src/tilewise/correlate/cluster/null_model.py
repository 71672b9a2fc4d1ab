"""How much would the clusters explain, if there were no groups?

A long ellipsoid of points splits in the same place in every resample, so stability proves no
groups. The null model is one Gaussian of the data's own shape: the matrix gives the points' spread
along each principal axis, and new points get that spread and otherwise random coordinates. For a
Gaussian of any covariance, that leaves the distribution as it was (a rotation test).
"""

from collections.abc import Iterator

import numpy as np

from tilewise.correlate.cluster.consensus import cluster
from tilewise.correlate.cluster.partitions import indicators
from tilewise.correlate.measures.measure import Measure

SIMULATIONS = 99


def compare_with_null(
    distances: np.ndarray,
    spreads: np.ndarray,
    measure: Measure,
    linkage: str,
    ks: list[int],
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the shares of variation that lie between clusters, and a p-value for each k.

    The shares have a column for each k, and a row for the data and then for each simulation. The
    p-values allow for the trying of several k, by Westfall and Young's maximum.
    """

    def shares(matrix: np.ndarray) -> list[float]:
        return _explained(measure.squared(matrix), [*cluster(matrix, linkage, ks).values()])

    simulated = _simulate(_inner_products(distances, spreads, measure), rng)
    scores = np.array([shares(distances), *(shares(_distances(c, measure)) for c in simulated)])
    z = (scores - scores.mean(axis=0)) / np.maximum(scores.std(axis=0), 1e-9)
    return scores, (z.max(axis=1)[:, None] >= z[0]).mean(axis=0)


def _explained(squares: np.ndarray, cuts: list[np.ndarray]) -> list[float]:
    """The cuts nest, so the sums between the finest clusters serve them all."""
    finest, total = indicators(max(cuts, key=np.max)), squares.sum() / len(squares)
    if not total > 1e-12 * squares.max():
        return [0.0] * len(cuts)
    sums, firsts = finest.T @ squares @ finest, finest.argmax(axis=0)
    shares = []
    for cut in cuts:
        members = indicators(cut[firsts])
        shares.append(1 - (np.diag(members.T @ sums @ members) / np.bincount(cut)).sum() / total)
    return shares


def _inner_products(distances: np.ndarray, spreads: np.ndarray, measure: Measure) -> np.ndarray:
    if measure.is_distance:
        squares = distances**2
        means = squares.mean(axis=0)
        return (means + means[:, None] - means.mean() - squares) / 2
    r = np.sin(np.pi / 2 * (1 - distances)) if measure.is_kendall else 1 - distances
    # A correlation scales all vectors to one length, which bends an ellipsoid until its ends look
    # like groups. So they get lengths again: those that give each as much of the profile that they
    # share, which ignores sequencing depth, or without such a profile their own.
    shared = r.mean(axis=0)
    floor = np.quantile(shared, 0.05)
    lengths = 1 / np.maximum(shared, floor / 2) if floor > 0.2 else spreads
    return r * lengths * lengths[:, None]


def _distances(products: np.ndarray, measure: Measure) -> np.ndarray:
    squares = products.diagonal()
    if measure.is_distance:
        return np.sqrt(np.maximum(squares + squares[:, None] - 2 * products, 0))
    scale = squares**-0.5
    r = np.clip(products * scale * scale[:, None], -1, 1)
    return 1 - (2 / np.pi * np.arcsin(r) if measure.is_kendall else r)


def _simulate(products: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield the inner products of points whose centre and principal variances are the data's."""
    size = len(products)
    variances, axes = np.linalg.eigh(products)
    points = axes * np.sqrt(np.maximum(variances, 0))
    centre = points.mean(axis=0)
    _, lengths, principal = np.linalg.svd(points - centre)
    centre = principal @ centre
    turned = np.full((size, size), centre[-1])  # A row for each axis; the last has no spread.
    for i in range(SIMULATIONS):
        # Shuffling a large random basis serves as well as a new one, at a fraction of the cost.
        if i % max(size // 20, 1) == 0:
            noise = np.column_stack([np.ones(size), rng.normal(size=(size, size - 1))])
            basis = np.linalg.qr(noise).Q.T[1:].copy()
        signs = rng.choice([-1, 1], size - 1)
        np.multiply(
            basis[rng.permutation(size - 1)], (signs * lengths[:-1])[:, None], out=turned[:-1]
        )
        turned[:-1] += centre[:-1, None]
        yield turned.T @ turned

"""The fast parts of the search for groups, against the obvious slow versions."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import norm

from tilewise.correlate.groups.kmeans import kmeans
from tilewise.correlate.groups.modules import best_gains


def scatter(points, clusters):
    return sum(points[clusters == c].var(axis=0).sum() * (clusters == c).sum() for c in {*clusters})


def test_kmeans_finds_the_best_of_all_partitions(rng):
    for _ in range(3):
        points = rng.normal(size=(7, 2))
        least = min(scatter(points, np.array(each)) for each in product(range(3), repeat=7))
        assert scatter(points, kmeans(points, 3, 50, rng)) == pytest.approx(least)


def test_kmeans_leaves_no_cluster_empty_among_equal_points(rng):
    assert set(kmeans(np.repeat([[0.0], [1.0]], 4, axis=0), 5, 2, rng)) == set(range(5))


def test_the_gain_of_a_cut_is_a_difference_of_log_likelihoods(rng):
    values = np.sort(np.r_[rng.normal(size=20), rng.normal(5, 1, 10)])
    tamed, gains = np.clip(values, values[1], values[-2]), []
    for cut in range(3, 28):
        residuals = np.r_[tamed[:cut] - tamed[:cut].mean(), tamed[cut:] - tamed[cut:].mean()]
        shares = np.repeat([cut, 30 - cut], [cut, 30 - cut]) / 30
        two = np.log(shares) + norm.logpdf(residuals, 0, residuals.std())
        gains.append(two.mean() - norm.logpdf(tamed, tamed.mean(), tamed.std()).mean())
    assert best_gains(rng.permutation(values)[None]) == pytest.approx([max(gains)], abs=1e-6)

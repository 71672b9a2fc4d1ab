"""Is there more in these samples than one cloud, or one gradient?

Any cloud can be cut, and a long one is cut in the same place every time, so agreement between
clusterings proves nothing. The evidence is in the modules that best part the samples in two, whose
score is held against three models without groups.

- One cloud of the data's own shape. The samples are rotated at random, which keeps every
  correlation between features, and for a Gaussian of any covariance changes nothing (Langsrud,
  2005). Along its two longest axes the cloud is made even, as a gradient is.
- The same, with those two axes as skewed as the data's own, as a gradient of purity is.
- Features that owe each other nothing. Each is shuffled, which keeps its own odd distribution,
  such as that of low counts.
"""

import numpy as np

from tilewise.correlate.arithmetic import highest, squares_between
from tilewise.correlate.groups.clusterings import leading_eigenvectors
from tilewise.correlate.groups.evidence import FEWEST
from tilewise.correlate.groups.modules import best_gains, modules, standardised

_FEATURES, _MODULES = 500, 200
_AXES, _LONG_AXES = 40, 2
_ROTATIONS, _SHUFFLES = 30, 4
_MORE_SKEWED = 1.25  # A sample's skewness falls short of its source's.


def excess_bimodality(values: np.ndarray, spreads: np.ndarray, rng: np.random.Generator) -> float:
    """Return by how much the modules' score exceeds what chance gives any of the models.

    The values are features by samples, and the features of the highest `spreads` are used.
    """
    if values.shape[1] < 2 * FEWEST or not spreads.any():
        return -np.inf
    features = _tamed(values[highest(spreads, _FEATURES)])
    found, samples = _modules(features), features.shape[1]
    variances, axes = leading_eigenvectors(found @ found.T, min(_AXES, samples - 1))
    loadings, places = axes * np.sqrt(np.maximum(variances, 0)), axes.T @ found
    skews = np.sqrt(samples) * (standardised(places[:_LONG_AXES]) ** 3).sum(axis=1)
    shapes = 4 / np.clip(_MORE_SKEWED * np.abs(skews), 0.1, 3) ** 2  # Of gamma distributions

    size = _ROTATIONS, samples, len(skews)
    even, skewed = rng.random(size), np.copysign(rng.gamma(shapes, size=size), skews)
    by_chance = [
        [_score(loadings @ _rotation(long, len(places), rng).T) for long in even],
        [_score(loadings @ _rotation(long, len(places), rng).T) for long in skewed],
        [_score(_modules(rng.permuted(features, axis=1))) for _ in range(_SHUFFLES)],
    ]
    return _score(axes @ places) - float(max(np.mean(s) + 3 * np.std(s) for s in by_chance))


def _tamed(values: np.ndarray) -> np.ndarray:
    """Standardise the features, and draw in each sample that is unusually far from its neighbours.
    A few noisy samples would otherwise stand at the ends of every module."""
    values = standardised(values)
    squares = squares_between(values.T @ values)
    isolation = np.sqrt(np.maximum(np.partition(squares, FEWEST, axis=1)[:, FEWEST], 1e-6))
    weights = np.minimum(np.median(isolation) / isolation, 1)
    values = (values - np.average(values, axis=1, weights=weights**2, keepdims=True)) * weights
    return standardised(values)


def _rotation(long: np.ndarray, axes: int, rng: np.random.Generator) -> np.ndarray:
    """Return new coordinates for the samples, centred and at right angles, given the first few."""
    places = rng.standard_normal((len(long), axes), np.float32)
    places[:, : long.shape[1]] = long
    turned, triangle = np.linalg.qr(places - places.mean(axis=0))
    return np.asarray(np.copysign(1, triangle.diagonal()) * turned)


def _modules(features: np.ndarray) -> np.ndarray:
    seeds = np.linspace(0, len(features) - 1, min(_MODULES, len(features))).astype(int)
    return modules(features, features[seeds])


def _score(found: np.ndarray) -> float:
    """Return the mean gain of the best quarter of these modules."""
    return float(np.sort(best_gains(found))[-len(found) // 4 :].mean())

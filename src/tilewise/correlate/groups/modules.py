"""Modules of correlated features, and how cleanly each parts the samples in two.

Groups leave a mark that clouds do not: features that are high in some samples and low in the rest,
with few in between. One feature is too noisy to show that, but the mean of a few related ones does.
"""

import numpy as np

from tilewise.correlate.arithmetic import unit_rows
from tilewise.correlate.groups.evidence import FEWEST

_MODULE_SIZE = 8


def standardised(values: np.ndarray) -> np.ndarray:
    """Centre and scale the rows, so that their inner products are their correlations."""
    return unit_rows(values - values.mean(axis=1, keepdims=True))


def modules(features: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """Return, for each seed, the mean of the standardised features that are most like it."""
    r, size = seeds @ features.T, np.clip(len(features) // 10, 1, _MODULE_SIZE)
    sums, each = np.zeros_like(seeds), np.arange(len(seeds))
    for _ in range(size):
        nearest = r.argmax(axis=1)
        sums += features[nearest]
        r[each, nearest] = -np.inf
    return unit_rows(sums)


def best_gains(values: np.ndarray) -> np.ndarray:
    """Return the `split_gain` of each row's best cut. Its few wildest values are drawn in first."""
    ordered, samples = np.sort(values, axis=1), values.shape[1]
    wild, least = max(1, samples // 50), max(FEWEST, samples // 20)
    ordered = standardised(np.clip(ordered, ordered[:, [wild]], ordered[:, [-1 - wild]]))
    below = np.arange(least, samples - least + 1, dtype=np.float32)
    sums = ordered.cumsum(axis=1)[:, least - 1 : samples - least]
    between = sums**2 * (1 / below + 1 / (samples - below))
    return np.asarray(split_gain(between, below / samples).max(axis=1))


def split_gain(between: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Return how much better two Gaussians fit values than one does, in log likelihood per value.

    `between` is the share of variance between the two parts, and `share` the size of one. The gain
    is at most 0 for any cut of even or bell-shaped values, and grows with a gap (Kittler and
    Illingworth, 1986).
    """
    entropy = -share * np.log(share) - (1 - share) * np.log(1 - share)
    return np.asarray(-np.log(np.maximum(1 - between, 1e-6)) / 2 - entropy)

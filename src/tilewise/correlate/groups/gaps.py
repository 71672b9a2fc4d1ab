"""Is there a gap between two groups?

Their samples are placed on the line through both centres, where two Gaussians must fit much better
than one. A gradient can be cut anywhere, and some of its cuts fall in chance gaps. So the fewer of
the cohort's samples two groups hold, the more is asked of them.
"""

from itertools import combinations
from math import log, nan, sqrt

import numpy as np

from tilewise.correlate.arithmetic import highest, ratio
from tilewise.correlate.groups.evidence import FEWEST
from tilewise.correlate.groups.modules import split_gain

_FEATURES = 100, 1000, 10_000  # The best of these numbers counts.
_OUTLYING = 4  # Times the usual variation that a sample shares with no other


class Gaps:
    def __init__(self, values: np.ndarray, spreads: np.ndarray) -> None:
        """The values are features by samples, and the features of the highest `spreads` lead."""
        ranked = highest(spreads, max(_FEATURES))
        self._products = [own.T @ own for own in (values[ranked[:top]] for top in _FEATURES)]
        self._lengths = self._products[-1].diagonal().copy()
        for products in self._products:
            np.fill_diagonal(products, 0)  # A sample's own noise would draw it to its group.
        shared = np.nan_to_num(ratio(self._products[-1] ** 2, self._lengths)).max(axis=1)
        unshared = self._lengths - shared
        self.is_outlier = unshared > _OUTLYING * np.median(unshared) + 1e-3 * self._lengths.mean()

    def without_strays(self, groups: np.ndarray) -> np.ndarray:
        """Return the groups as they are judged. Members of a cluster that is too small to count,
        outliers aside, join their nearest sample's group, or they would leave a gap."""
        is_small = np.bincount(groups, ~self.is_outlier)[groups] < FEWEST
        hosts, strays = np.flatnonzero(~is_small & ~self.is_outlier), np.flatnonzero(is_small)
        if not len(hosts):
            return np.zeros_like(groups)
        nearness = 2 * self._products[-1][np.ix_(strays, hosts)] - self._lengths[hosts]
        groups = groups.copy()
        groups[strays] = groups[hosts[nearness.argmax(axis=1)]]
        return groups

    def between(self, groups: np.ndarray, k: int) -> np.ndarray:
        """Return the gap between each two groups, which is clear from 1, and their distance in
        standard deviations. A sample of the group -1 is left out."""
        members = (groups[:, None] == np.arange(k)).astype(np.float32)
        sizes = members.sum(axis=0)
        found = np.stack([np.full((k, k), np.inf), np.full((k, k), nan)])
        leanings = [ratio(products @ members, sizes - members) for products in self._products]
        for a, b in combinations(np.flatnonzero(sizes), 2):
            lines = (leaning[:, a] - leaning[:, b] for leaning in leanings)
            best = max(_gap(line[groups == a], line[groups == b], len(groups)) for line in lines)
            found[:, a, b] = found[:, b, a] = best
        return found


def _gap(one: np.ndarray, other: np.ndarray, cohort: int) -> tuple[float, float]:
    size, distance = len(one) + len(other), max(one.mean() - other.mean(), 0)
    share, within = len(one) / size, (one.var() * len(one) + other.var() * len(other)) / size
    between = share * (1 - share) * distance**2
    if not between:
        return -np.inf, 0
    gain = float(split_gain(np.array(between / (between + within)), np.array(share)))
    by_chance = 1.5 * sqrt(size) + 3 * log(cohort / size) + 2  # Exceeded in 1% of even gradients
    return size * gain / by_chance, distance / sqrt(max(within, 1e-6 * between))

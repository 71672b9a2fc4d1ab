"""The views of a cohort: up to twenty ways of placing each sample as a point on a sphere.

They differ in three choices, each of which suits some cohorts:

- the values as they are, or raised to a soft floor, which mutes the noise of unexpressed features;
- the 100, 300, 1,000 or 3,000 features that rise most in some samples, or the 100 or 300 of those
  that best part the samples in two, which finds groups behind a stronger gradient;
- all of a feature's variation, or only its rise above the median, since a subtype is more often
  marked by what it expresses than by what it lacks.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tilewise.correlate.arithmetic import highest, unit_rows
from tilewise.correlate.groups.candidates import FEWEST_TO_CENTRE
from tilewise.correlate.groups.evidence import FEWEST
from tilewise.correlate.groups.modules import best_gains, modules, standardised

_WEIGHTS = {100: 1, 300: 1, 1000: 1, 3000: 1.5}  # By the number of features
_BIMODAL_SIZES = 100, 300
_MOST_WEIGHED = 1000
_WILD_SHARE, _MOST_WILD = 0.04, 5  # A feature is not chosen for a rise in so few samples.


@dataclass(frozen=True)
class View:
    """Each array has a row for each of the view's features."""

    weight: float
    rows: np.ndarray  # Among the candidates
    floors: np.ndarray | None
    medians: np.ndarray | None  # None for a view of all variation
    means: np.ndarray
    scales: np.ndarray

    def points(self, candidates: np.ndarray) -> np.ndarray:
        """Place samples, given by their values of the candidate features. A row is a sample."""
        return self.of_floored(floored(candidates[self.rows], self.floors))

    def of_floored(self, values: np.ndarray) -> np.ndarray:
        values = (_shaped(values, self.medians) - self.means) * self.scales
        if len(values) >= FEWEST_TO_CENTRE:
            values -= values.mean(axis=0)
        return unit_rows(values.T)


def floored(values: np.ndarray, floors: np.ndarray | None) -> np.ndarray:
    """Do to logs what adding a constant before the logarithm would."""
    if floors is None:
        return values
    above = values - floors
    bent = np.clip(above, -24, 24)  # Beyond that the curve is straight, and slow to compute.
    np.exp2(bent, out=bent)
    bent += 1
    return np.asarray(np.maximum(np.log2(bent, out=bent), above, out=bent))


def views(candidates: np.ndarray, floors: np.ndarray | None) -> Iterator[tuple[View, np.ndarray]]:
    """Yield each view of the landmarks, with their points in it."""
    for floor in [None] if floors is None else [floors, None]:
        values = floored(candidates, floor)
        medians, rises = _rises(values)
        rows = highest(rises + np.float32(1e-6) * values.var(axis=1), max(_WEIGHTS))
        rankings = [(rows, _sizes(len(rows)))]
        if floor is floors and len(rows) > _BIMODAL_SIZES[0] and values.shape[1] >= 2 * FEWEST:
            features = standardised(values[rows])
            ranked = rows[np.argsort(-best_gains(modules(features, features)), kind="stable")]
            rankings.append((ranked, {top: 1 for top in _BIMODAL_SIZES if top < len(rows)}))
        for ranked, weights in rankings:
            yield from _of_ranking(values, floor, medians, ranked[: max(weights)], weights)


def _of_ranking(
    values: np.ndarray,
    floors: np.ndarray | None,
    medians: np.ndarray,
    ranked: np.ndarray,
    weights: dict[int, float],
) -> Iterator[tuple[View, np.ndarray]]:
    values = values[ranked]
    redundancy = _redundancy(values[:_MOST_WEIGHED])
    for top, weight in weights.items():
        rows, scales = ranked[:top], np.ones((top, 1), np.float32)
        if top <= _MOST_WEIGHED:
            scales /= (1e-9 + redundancy[:top, :top].sum(axis=1, keepdims=True)) ** 0.25
        for middle in None, medians[rows]:
            means = _shaped(values[:top], middle).mean(axis=1, keepdims=True)
            view = View(
                weight, rows, None if floors is None else floors[rows], middle, means, scales
            )
            yield view, view.of_floored(values[:top])


def _sizes(available: int) -> dict[int, float]:
    weights: dict[int, float] = {}
    for top, weight in _WEIGHTS.items():
        weights[min(top, available)] = weights.get(min(top, available), 0) + weight
    return weights


def _shaped(values: np.ndarray, medians: np.ndarray | None) -> np.ndarray:
    return values if medians is None else np.maximum(values - medians, 0)


def _rises(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each feature's median, and the variance of its rise above that. The highest few values
    are lowered to the next, so that outliers choose no features."""
    ordered, samples = np.sort(values, axis=1), values.shape[1]
    medians = (ordered[:, [(samples - 1) // 2]] + ordered[:, [samples // 2]]) / 2
    wild = min(max(2, int(_WILD_SHARE * samples)), samples // 4, _MOST_WILD)
    return medians, np.clip(ordered, medians, ordered[:, [-1 - wild]]).var(axis=1)


def _redundancy(values: np.ndarray) -> np.ndarray:
    """Return how far each feature repeats each other. Dividing by this keeps one large programme,
    such as that of infiltrating cells, from drowning the small ones."""
    directions = standardised(values)
    return np.asarray(np.square(np.square(np.maximum(directions @ directions.T, 0))))

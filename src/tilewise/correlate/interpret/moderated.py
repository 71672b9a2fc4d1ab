"""limma's moderated t, for each group against all other samples (Smyth, 2004).

A feature's variance is drawn toward a prior, which is fitted to all features by the moments of the
log variances. For counts the prior follows the features' means (Law et al., 2014).
"""

from typing import NamedTuple

import numpy as np
import scipy  # Its functions are loaded on first use, which a reader of contrasts never makes.

from tilewise.correlate.arithmetic import highest, ratio
from tilewise.correlate.interpret.false_discovery import q_values
from tilewise.correlate.prepare.sums import Sums

_IN_A_HEATMAP = 48


class Contrast(NamedTuple):
    """Each has a value for each feature, which is NaN if either side has no values."""

    log_fc: np.ndarray
    t: np.ndarray
    p_value: np.ndarray
    q_value: np.ndarray

    @property
    def order(self) -> np.ndarray:
        """Return the features from the most raised to the most lowered, and then the untested."""
        return np.argsort(-self.t.astype(np.float32), kind="stable")  # Rounding breaks no tie.


def against_the_rest(sums: Sums, has_trend: bool) -> list[Contrast]:
    """Test each group, given sums with a column for each. A single group has no rest."""
    groups = np.eye(sums.counts.shape[1])
    sides = (np.column_stack([own, 1 - own]) for own in groups if len(groups) > 1)
    return [_moderated(sums.pooled(members), has_trend) for members in sides]


def leading_markers(contrasts: list[Contrast], counts: np.ndarray) -> dict[int, int]:
    """Choose the raised features for a heatmap, each with its group. None is chosen twice,
    nor one that has under half of the most `counts` of values."""
    is_common = 2 * counts >= counts.max()
    chosen: dict[int, int] = {}
    for group, own in enumerate(contrasts):
        each = int(np.clip(_IN_A_HEATMAP // len(contrasts), 2, 15))
        free = [
            i for i in highest(own.t * is_common, each + len(chosen)).tolist() if i not in chosen
        ]
        chosen |= dict.fromkeys(free[:each], group)
    return chosen


def _moderated(sums: Sums, has_trend: bool) -> Contrast:
    counts, difference = sums.counts, np.subtract(*sums.offsets.T)
    freedom = counts.sum(axis=1) - (counts > 0).sum(axis=1)
    scatter, known = sums.scatter.sum(axis=1), freedom > 0
    if not scatter.any():
        return Contrast(difference, *np.full((3, len(difference)), np.nan))
    levels = sums.pooled(np.ones((2, 1))).means[:, 0] if has_trend else np.zeros(len(known))
    prior, weight = _prior(scatter[known] / freedom[known], freedom[known], levels, known)
    variances = prior if np.isinf(weight) else ratio(scatter + weight * prior, freedom + weight)
    t = ratio(difference, np.sqrt(variances * ratio(np.ones(2), counts).sum(axis=1)))
    p = 2 * scipy.special.stdtr(np.minimum(freedom + weight, freedom.sum()), -np.abs(t))
    return Contrast(difference, t, p, q_values(p))


def _prior(
    variances: np.ndarray, freedom: np.ndarray, levels: np.ndarray, known: np.ndarray
) -> tuple[np.ndarray, float]:
    """Return each feature's prior variance, and the degrees of freedom that it is worth."""
    if len(variances) == 1:
        return np.full(len(levels), variances[0]), 0
    variances = np.maximum(variances, 1e-5 * (np.median(variances) or 1))  # Logs are taken.
    halves, places, repeats = np.unique(freedom / 2, return_inverse=True, return_counts=True)
    logs = np.log(variances) + (np.log(halves) - scipy.special.digamma(halves))[places]
    basis = _natural_splines(np.nan_to_num(levels), levels[known])
    weights, _, rank, _ = np.linalg.lstsq(basis[known], logs)
    fitted = basis @ weights
    excess = np.square(logs - fitted[known]).sum() / (len(logs) - rank)
    excess -= np.average(scipy.special.polygamma(1, halves), weights=repeats)
    if excess <= 0:  # The variances differ no more than by chance.
        return (np.exp(fitted) if rank > 1 else np.full(len(levels), variances.mean())), np.inf
    half = _inverse_trigamma(excess)
    return np.exp(fitted + scipy.special.digamma(half) - np.log(half)), 2 * half


def _natural_splines(x: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Return a basis of the natural cubic splines with up to four knots, at quantiles of `seen`."""
    count = min(1 + sum(len(seen) >= least for least in (3, 6, 30)), len(np.unique(seen)))
    if len(knots := np.unique(np.quantile(seen, np.linspace(0, 1, count)))) < 2:
        return np.ones((len(x), 1))
    x, knots = ((values - knots[0]) / np.ptp(knots) for values in (x[:, None], knots))
    cubes = np.maximum(x - knots, 0) ** 3
    bends = (cubes[:, :-1] - cubes[:, -1:]) / (1 - knots[:-1])
    return np.hstack([np.ones_like(x), x, bends[:, :-1] - bends[:, -1:]])


def _inverse_trigamma(value: float) -> float:
    """The function falls throughout, so halving finds the place."""
    low, high = 1e-9, 1e15
    for _ in range(60):
        middle = (low * high) ** 0.5
        low, high = (middle, high) if scipy.special.polygamma(1, middle) > value else (low, middle)
    return float(middle)

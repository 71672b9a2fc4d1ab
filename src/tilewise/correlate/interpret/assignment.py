"""Placing new samples in the groups that were found, whatever platform they come from.

Only the order of a sample's values is used, so any scale will do, and one sample is enough. It goes
to the group whose pattern of markers it correlates with best. In a cohort of several, the amount by
which the platform reads each feature high or low is estimated and taken away first. What is usual
for a member of a group is learnt from the known samples, each held out in turn.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tilewise.correlate.arithmetic import row_means, unit_rows
from tilewise.correlate.interpret.centroids import MARKERS, Centroids, Likeness
from tilewise.correlate.prepare.sums import Sums
from tilewise.runtime.errors import InputError, quoted

NONE = -1
FEWEST_SHARED = 10
FEWEST_FOR_OFFSETS = 4  # Samples

_OTHER_FEATURES = 1000  # These give the markers' ranks a meaning.
_MOST_OF_A_GROUP, _FOLDS, _POOLED = 200, 5, 16
_LEAST_STRENGTH, _BEYOND_CHANCE = 0.4, 3.5  # For a sample to show a group's pattern
_FAR, _VERY_FAR = 3, 6  # In robust standard deviations of the members' log distances


class Assigned(NamedTuple):
    groups: np.ndarray  # From 0, or NONE
    confidence: np.ndarray  # NaN for NONE


def check_shared(places: np.ndarray, known: Sequence[str], new: Sequence[str]) -> None:
    """`places` says where each known feature is among the new ones, or -1."""
    if (shared := np.count_nonzero(places >= 0)) < min(FEWEST_SHARED, len(known)):
        raise InputError(
            f"only {shared} of its features, such as {quoted(new[0])}, are among those that were "
            f"grouped, such as {quoted(known[0])}; give both the same kind of id, or symbols"
        )


def features_to_use(sums: Sums, is_shared: np.ndarray) -> np.ndarray:
    """Choose the best markers among the shared features, and an even selection of the others."""
    counts = sums.counts.sum(axis=1)
    if np.count_nonzero(common := is_shared & (2 * counts >= counts.max())) < FEWEST_SHARED:
        common = is_shared
    rows = np.flatnonzero(common)
    markers = Centroids.of_sums(Sums(*(part[rows] for part in sums)), 3 * MARKERS).rows
    return np.union1d(rows[markers], rows[:: max(len(rows) // _OTHER_FEATURES, 1)])


def assign(known: np.ndarray, groups: np.ndarray, new: np.ndarray) -> Assigned:
    """Both matrices have the same features in their rows. `groups` are those of the known."""
    if not groups.any():
        return Assigned(np.zeros(new.shape[1], int), np.ones(new.shape[1]))
    members = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
    shares = np.bincount(groups) / len(groups)
    used = np.concatenate([own[:: len(own) // _MOST_OF_A_GROUP + 1] for own in members])
    known, groups = known[:, used], groups[used]
    known, new = _alike_in_form(known, new)
    known, new = _on_the_scale_of(known, known), _on_the_scale_of(known, new)
    centroids, held_out = Centroids.of(known, groups, len(shares)), _held_out(known, groups)
    z = centroids.standardised(new)
    alone, in_cohort = centroids.compare(z), None
    if new.shape[1] >= FEWEST_FOR_OFFSETS:
        z -= _offsets(z, centroids.patterns, _best(alone), shares)
        # Large offsets took up the quantiles' range, and left the differences too small.
        z *= np.clip(_size(centroids.standardised(known)) / _size(z), 1, 10)
        in_cohort = centroids.compare(z)
    usual = _own(held_out.distances, groups)
    is_stranger = _strangers(usual, _is_unfamiliar(known, new), alone, in_cohort)
    is_stranger |= np.isnan(new).all(axis=0)
    likeness = in_cohort or alone
    confidence = _chances(likeness.correlations, _sharpness(held_out, groups)).max(axis=1)
    return Assigned(
        np.where(is_stranger, NONE, _best(likeness)), np.where(is_stranger, np.nan, confidence)
    )


def _strangers(
    distances: np.ndarray, is_unfamiliar: np.ndarray, alone: Likeness, in_cohort: Likeness | None
) -> np.ndarray:
    """Mark the samples that resemble no group, given the `distances` of members from their own.

    Another platform makes a sample odd too, so it is a stranger only if it shows no pattern. A
    cohort that has the groups shows how odd its platform is, which allows a stricter test.
    """
    usual = np.nanmedian(distances)
    spread = max(1.4826 * np.nanmedian(np.abs(distances - usual)), 0.05)
    is_odd = is_unfamiliar | (_own(alone.distances, _best(alone)) > usual + _FAR * spread)
    if in_cohort is None:
        return np.asarray(is_odd & ~_shows_a_pattern(alone))
    shows, own = _shows_a_pattern(in_cohort), _own(in_cohort.distances, _best(in_cohort))
    if shows.mean() <= 1 / 3:  # Those few may be chance.
        return np.asarray(is_odd)
    excess = (own - max(usual, np.median(own[shows]))) / spread
    stands_out = (excess > _FAR) | (is_odd & (is_odd.mean() < 0.5))
    return np.asarray((stands_out & ~shows) | (excess > _VERY_FAR))


def _alike_in_form(known: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the known features differ in level, new values show by those if they run the other way,
    as Ct values do, or have been centred on each feature."""
    levels = row_means(known)
    if np.nanvar(levels) < _size(known - levels) ** 2 / 4:
        return known, new
    profiles = np.hstack([levels, _on_the_scale_of(known, new[:, :: new.shape[1] // 50 + 1])])
    directions = unit_rows(np.nan_to_num(profiles.T - row_means(profiles.T)))
    agreement = np.median(directions[1:] @ directions[0])
    negative = np.sum(new < 0) / (np.sum(np.abs(new) > 0) or 1)
    if abs(agreement) < 0.4 and 0.25 < negative < 0.8:
        return known - levels, new
    return known, -new if agreement < -0.4 else new


def _on_the_scale_of(known: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Give each sample the quantiles that the known have among the features that it has."""
    pool = known[:, :: known.shape[1] // _POOLED + 1]
    pool = np.where(np.isnan(pool), np.nan_to_num(row_means(known)), pool)
    order = np.argsort(pool, axis=None)
    ordered, features = pool.ravel()[order], order // pool.shape[1]
    scaled = np.full(values.shape, np.nan)
    for sample, own in zip(values.T, scaled.T, strict=True):
        if np.fmax.reduce(sample) > np.fmin.reduce(sample):  # A constant one has no order.
            present = ~np.isnan(sample)
            levels = ordered[present[features]].reshape(-1, pool.shape[1]).mean(axis=1)
            _, places, ties = np.unique(sample[present], return_inverse=True, return_counts=True)
            own[present] = (np.add.reduceat(levels, ties.cumsum() - ties) / ties)[places]
    return scaled


def _held_out(known: np.ndarray, groups: np.ndarray) -> Likeness:
    """Compare each known sample with centroids that it had no part in."""
    k, folds = groups.max() + 1, np.arange(len(groups)) % _FOLDS
    found = np.empty((len(Likeness._fields), len(groups), k))
    for is_out in (folds == fold for fold in np.unique(folds)):
        centroids = Centroids.of(known[:, ~is_out], groups[~is_out], k)
        found[:, is_out] = centroids.compare(centroids.standardised(known[:, is_out]))
    return Likeness(*found)


def _is_unfamiliar(known: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Mark the samples that are far less like any known one than those are like each other."""
    means = row_means(known)
    theirs, own = (unit_rows(np.nan_to_num(values - means).T) for values in (known, new))
    nearest = (theirs @ theirs.T - 2 * np.eye(len(theirs))).max(axis=1)
    return np.asarray((own @ theirs.T).max(axis=1) < np.quantile(nearest, 0.1) / 2)


def _offsets(
    z: np.ndarray, patterns: np.ndarray, best: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    """Estimate what the platform adds to each marker, as a column.

    The part that looks like some group's pattern may instead mean that the cohort has more of that
    group. So it is taken away only as far as the other part shows the platform to differ.
    """
    residuals = np.ma.masked_invalid(z - patterns[:, best])
    offsets = np.ma.median(residuals, axis=1).filled(0)  # type: ignore[no-untyped-call]
    noise = np.pi / 2 * residuals.var(axis=1).mean() / np.fmax(residuals.count(axis=1) - 1, 0.5)
    axes, sizes, _ = np.linalg.svd(patterns, full_matrices=False)
    axes, variances = axes[:, : len(shares) - 1], sizes[: len(shares) - 1] ** 2 / len(shares)
    apart = offsets - axes @ (axes.T @ offsets)
    platform = max(np.mean(apart**2) - np.median(noise), 1e-12)
    alike = axes.T @ np.nan_to_num(row_means(z)[:, 0] - patterns @ shares)
    alike *= platform / (platform + variances / 4)
    return np.asarray(apart * platform / (platform + noise) + axes @ alike)[:, None]


def _shows_a_pattern(likeness: Likeness) -> np.ndarray:
    correlations, strengths, _, markers = (_own(each, _best(likeness)) for each in likeness)
    is_beyond_chance = correlations * np.sqrt(markers) > _BEYOND_CHANCE
    return np.asarray((strengths > _LEAST_STRENGTH) & is_beyond_chance)


def _sharpness(held_out: Likeness, groups: np.ndarray) -> float:
    """Find how a lead in correlation turns into odds. One sample is counted as if it were of any
    group, so that certainty is never claimed."""

    def likelihood(sharpness: float) -> float:
        logs = np.log(_chances(held_out.correlations, sharpness))
        return float(_own(logs, groups).sum() + logs.mean())

    return max(np.geomspace(0.3, 100, 40).tolist(), key=likelihood)


def _chances(correlations: np.ndarray, sharpness: float) -> np.ndarray:
    odds = np.exp(sharpness * correlations)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _best(likeness: Likeness) -> np.ndarray:
    return np.asarray(likeness.correlations.argmax(axis=1))


def _own(matrix: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.asarray(matrix[np.arange(len(groups)), groups])


def _size(z: np.ndarray) -> float:
    return float(np.sqrt(np.nansum(z**2) / max(np.count_nonzero(~np.isnan(z)), 1))) or 1

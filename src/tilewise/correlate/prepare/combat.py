"""ComBat with parametric priors (Johnson, Li and Rabinovic, Biostatistics 2007).

A batch is taken to shift and stretch each feature. Both are estimated beside the covariates that
are to be kept, drawn toward what the batch does to all features, and undone. All of that follows
from sums for each feature and batch, so the matrix is only ever gone through in pieces.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tilewise.correlate.arithmetic import ratio
from tilewise.correlate.cluster.partitions import indicators
from tilewise.correlate.prepare.submatrix import Submatrix
from tilewise.correlate.prepare.sums import Sums
from tilewise.runtime.errors import InputError

Read = Callable[[], Iterable[Submatrix]]

_MOST_ROUNDS, _SETTLED = 1000, 1e-8


@dataclass(frozen=True)
class Combat:
    """A value is scaled by its batch's factor, about the effect of its covariates."""

    batches: np.ndarray  # Each sample's, from 0
    covariates: np.ndarray  # With a row for each sample
    effects: np.ndarray  # Features by covariates
    factors: np.ndarray  # This and the next are features by batches.
    offsets: np.ndarray
    is_corrected: np.ndarray  # A feature that is constant in a batch is left alone.
    scatter: np.ndarray  # Each feature's sum of squares before the correction

    @classmethod
    def fit(cls, read: Read, features: int, batches: np.ndarray, covariates: np.ndarray) -> Self:
        """As in sva, only the shifts are undone if some batch has a single sample."""
        members, sizes = indicators(batches), np.bincount(batches)
        covariates = covariates - covariates.mean(axis=0)
        both = Sums.of(read(), features, np.hstack([members, covariates]))
        sums = both.pooled(np.eye(both.counts.shape[1], len(sizes)))
        counts = sums.counts
        effects, levels = _regress(read, sums, both.totals[:, len(sizes) :], members, covariates)
        residuals = (
            replace(s, values=s.values - _explained(s, effects, covariates)) for s in read()
        )
        scatter = (Sums.of(residuals, features, members) if effects.size else sums).scatter

        is_flat = ((sums.scatter == 0) & (counts == sizes) & (sizes > 1)).any(axis=1)
        usable = ~is_flat & (scatter.sum(axis=1) > 1e-12 * sums.squares.sum(axis=1))
        if np.count_nonzero(usable) < 3:
            raise InputError("under 3 features vary within every batch; join the small batches")
        counts, levels, scatter = counts[usable], levels[usable], scatter[usable]
        # sva divides by n, but by n - 1 once any value is missing.
        freedom = counts.sum(axis=1, keepdims=True) - (counts < sizes).any()
        spreads = np.sqrt(scatter.sum(axis=1, keepdims=True) / freedom)
        weights = (counts > 0) * sizes
        grand = (np.nansum(levels * weights, axis=1) / weights.sum(axis=1))[:, None]
        shifts, stretches = _shrink(
            (levels - grand) / spreads, scatter / spreads**2, counts, sizes.min() == 1
        )
        factors, offsets = np.ones(sums.counts.shape), np.zeros(sums.counts.shape)
        factors[usable] = stretches**-0.5
        offsets[usable] = grand - (grand + spreads * shifts) * factors[usable]
        return cls(batches, covariates, effects, factors, offsets, usable, sums.whole_scatter)

    def among(self, features: np.ndarray) -> Self:
        names = "effects", "factors", "offsets", "is_corrected", "scatter"
        return replace(self, **{name: getattr(self, name)[features] for name in names})

    def apply(self, sub: Submatrix) -> np.ndarray:
        own = self.batches[sub.samples]
        kept = _explained(sub, self.effects, self.covariates)
        values = sub.values - kept
        values *= self.factors[sub.features].take(own, axis=1)
        values += self.offsets[sub.features].take(own, axis=1)
        values += kept
        return np.asarray(values)


def inseparable(batches: np.ndarray, covariates: list[np.ndarray]) -> int | None:
    """Return the number of the first covariate that the batches cannot be told from, if any."""
    members, rank = indicators(batches), np.linalg.matrix_rank
    columns = np.empty((len(batches), 0))
    for i, own in enumerate(covariates):
        columns = np.hstack([columns, np.nan_to_num(ratio(own - own.mean(0), own.std(0)))])
        if rank(np.hstack([members, columns])) < members.shape[1] + rank(columns):
            return i
    return None


def _explained(sub: Submatrix, effects: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    return np.asarray(effects[sub.features] @ covariates[sub.samples].T)


def _regress(
    read: Read, sums: Sums, products: np.ndarray, members: np.ndarray, covariates: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the covariates' effects and the batches' levels, by least squares within batches."""
    (features, batches), width = sums.counts.shape, covariates.shape[1]
    if not width:
        return np.empty((features, 0)), sums.means
    left = np.hstack([members, covariates])
    pairs = (left[:, :, None] * covariates[:, None]).reshape(len(left), -1)
    counts, crossed = members.sum(axis=0)[None], pairs.sum(axis=0)[None]
    if (sums.counts < counts).any():  # Each feature then has its own samples.
        counts, crossed = sums.counts, np.repeat(crossed, features, axis=0)
        for sub in read():
            crossed[sub.features] -= np.isnan(sub.values) @ pairs[sub.samples]
    totals, squares = np.split(crossed.reshape(len(crossed), -1, width), [batches], axis=1)
    means = np.nan_to_num(ratio(totals, counts[..., None]))
    scales = np.fmax(np.sqrt(np.square(covariates).sum(axis=0)), 1e-300)
    within = (squares - totals.swapaxes(1, 2) @ means) / scales / scales[:, None]
    lengths, axes = np.linalg.eigh(within)  # A feature's own samples may leave an effect unknown.
    axes = axes / scales[:, None]
    inverse = axes / np.where(lengths > 1e-10, lengths, np.inf)[:, None] @ axes.swapaxes(1, 2)
    effects = (products[:, None] - sums.totals[:, None] @ means) @ inverse
    return effects[:, 0], sums.means - (effects * means).sum(axis=2)


def _shrink(
    shifts: np.ndarray, scatter: np.ndarray, counts: np.ndarray, only_shifts: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the posterior means of the shifts and variances, under a normal and an inverse gamma
    prior that are matched to all features' estimates by their moments."""
    centre, doubt = _moments(shifts)
    shifts = np.where(counts > 0, shifts, centre)

    def drawn(weight: np.ndarray | float) -> np.ndarray:
        return np.asarray((weight * doubt * shifts + centre) / (weight * doubt + 1))

    if only_shifts:
        return drawn(1), np.ones(shifts.shape)
    mean, variance = _moments(ratio(scatter, counts - 1))
    mean = np.where(mean > 0, mean, 1)
    strength = mean**2 / np.fmax(variance, 1e-12) + 1  # The prior's shape, less 1
    variances = np.broadcast_to(mean, shifts.shape)
    for _ in range(_MOST_ROUNDS):
        squares = scatter + counts * (shifts - drawn(counts / variances)) ** 2
        last, variances = variances, (mean * strength + squares / 2) / (strength + counts / 2)
        if np.abs(variances / last - 1).max() < _SETTLED:
            break
    return drawn(counts / variances), variances


def _moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's mean and variance, or 0 where it has too few values."""
    counts = (~np.isnan(values)).sum(axis=0)
    means = np.nansum(values, axis=0) / np.maximum(counts, 1)
    return means, np.nansum((values - means) ** 2, axis=0) / np.maximum(counts - 1, 1)

"""Each group's pattern of markers, and how like those a sample is (Tibshirani et al., 2002)."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from tilewise.correlate.arithmetic import highest, ratio
from tilewise.correlate.prepare.submatrix import submatrices
from tilewise.correlate.prepare.sums import Sums

MARKERS = 50  # Of each group, each way


class Likeness(NamedTuple):
    """Each matrix has a row for each sample and a column for each group."""

    correlations: np.ndarray  # About the centre of the groups, and not the sample's own mean
    strengths: np.ndarray  # Of the group's pattern: 1 in its usual member, and 0 at the centre
    distances: np.ndarray  # The log of the root mean square
    markers: np.ndarray  # How many the sample has values of


@dataclass(frozen=True)
class Centroids:
    rows: np.ndarray  # The markers, among the features
    centre: np.ndarray
    spreads: np.ndarray
    patterns: np.ndarray  # Markers by groups, in the units of `standardised`

    @classmethod
    def of(cls, values: np.ndarray, groups: np.ndarray, k: int) -> Self:
        return cls.of_sums(Sums.of(submatrices(values), len(values), np.eye(k)[groups]), MARKERS)

    @classmethod
    def of_sums(cls, sums: Sums, markers: int) -> Self:
        k = sums.counts.shape[1]
        whole = sums.pooled(np.ones((k, 1)))
        means = np.nan_to_num(np.where(sums.counts > 0, sums.means, whole.means))
        spreads = np.sqrt(sums.scatter.sum(axis=1, keepdims=True) / np.fmax(whole.counts - k, 1))
        spreads += np.median(spreads) or 1  # Lest a feature that barely varies count most
        centre = means.mean(axis=1, keepdims=True)
        patterns = (means - centre) / spreads
        scores = (patterns * np.sqrt(sums.counts)).T
        rows = np.unique(np.concatenate([highest(own, markers) for own in (*scores, *-scores)]))
        return cls(rows, centre[rows], spreads[rows], patterns[rows])

    def standardised(self, values: np.ndarray) -> np.ndarray:
        return np.asarray((values[self.rows] - self.centre) / self.spreads)

    def compare(self, standardised: np.ndarray) -> Likeness:
        present, z = ~np.isnan(standardised.T), np.nan_to_num(standardised.T)
        products, lengths = z @ self.patterns, present @ self.patterns**2
        own, counts = np.square(z).sum(axis=1, keepdims=True), present.sum(axis=1, keepdims=True)
        return Likeness(
            np.nan_to_num(ratio(products, np.sqrt(lengths * own))),
            np.nan_to_num(ratio(products, lengths)),
            np.log(ratio(np.maximum(own - 2 * products + lengths, 1e-9), counts)) / 2,
            np.broadcast_to(counts, products.shape),
        )

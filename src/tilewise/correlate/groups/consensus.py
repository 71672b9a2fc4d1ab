"""The groups that the clusterings agree on, for one k (Strehl and Ghosh, 2002)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tilewise.correlate.arithmetic import ratio
from tilewise.correlate.cluster.partitions import indicators
from tilewise.correlate.groups.clusterings import (
    leading_eigenvectors,
    normalised,
    principal_components,
)
from tilewise.correlate.groups.kmeans import kmeans


@dataclass(frozen=True)
class Consensus:
    groups: np.ndarray
    together: np.ndarray  # The share of clusterings that put each two samples together
    eigengap: float  # It is 1 where `together` is k perfect blocks, and near 0 for more or fewer.

    @classmethod
    def of(
        cls, found: Sequence[np.ndarray], weights: np.ndarray, k: int, rng: np.random.Generator
    ) -> Self:
        votes = np.sqrt(weights / weights.sum())
        members = np.hstack([np.eye(k)[c] * vote for c, vote in zip(found, votes, strict=True)])
        members = members.astype(np.float32)
        together = members @ members.T
        values, _ = leading_eigenvectors(normalised(together + np.float32(1e-3)), k + 1)
        groups = kmeans(principal_components(together, 2 * k), k, 20, rng)
        return cls(groups, together, float(values[k - 1] - values[k:].sum()))

    @property
    def affinities(self) -> np.ndarray:
        """Return how often each sample is together with the other members of each group."""
        members = indicators(self.groups)
        sums = self.together @ members - members * self.together.diagonal()[:, None]
        return np.nan_to_num(np.maximum(ratio(sums, members.sum(axis=0) - members), 0))

"""Each sample's group, and how surely it belongs there.

The landmarks' groups are those of the consensus. Any other samples are placed among them, a block
at a time: in each view a sample takes the affinities of the group whose centre is nearest.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from tilewise.correlate.arithmetic import ratio, squares_between
from tilewise.correlate.cluster.partitions import indicators
from tilewise.correlate.groups.consensus import Consensus
from tilewise.correlate.groups.views import View


@dataclass(frozen=True)
class Placement:
    """It is of some samples at one k. Each matrix has a column for each group."""

    groups: np.ndarray
    affinities: np.ndarray  # How often a sample is clustered with the group's members
    leanings: np.ndarray  # Its inner product with the group's centre, in the mean of the views
    centres: np.ndarray  # The centres' inner products with each other

    @classmethod
    def of_landmarks(cls, consensus: Consensus, products: np.ndarray) -> Self:
        averaging = _averaging(consensus.groups)
        leanings = products @ averaging.T
        return cls(consensus.groups, consensus.affinities, leanings, averaging @ leanings)

    @property
    def confidence(self) -> np.ndarray:
        """Return the share of each sample's affinity that goes to its group.

        The views share a sample's noise, so they may agree even on one that lies halfway to another
        group. So that one has at most 0.5, and the limit rises to 1 at a quarter of the way.
        """
        own, lengths = (np.arange(len(self.groups)), self.groups), self.centres.diagonal()
        squares, apart = lengths - 2 * self.leanings, squares_between(self.centres)
        margins = ratio(squares - squares[own][:, None], apart[self.groups])
        margins[own] = 0.5
        shares = np.nan_to_num(ratio(self.affinities[own], self.affinities.sum(axis=1)))
        return np.asarray(np.clip(0.5 + np.nan_to_num(margins).min(axis=1), 0, shares))


def place(
    blocks: Iterable[np.ndarray],
    views: list[View],
    landmarks: np.ndarray,
    placed: dict[int, Placement],
) -> dict[int, Placement]:
    """Place the samples of these blocks at every k. Like the landmarks, they are given as their
    values of the candidate features."""
    averaging = {k: _averaging(own.groups) for k, own in placed.items()}
    typical = {k: averaging[k] @ own.affinities for k, own in placed.items()}
    centres = []
    for view in views:
        points = view.points(landmarks)
        centres.append({k: mean.astype(np.float32) @ points for k, mean in averaging.items()})

    found: dict[int, list[np.ndarray]] = {k: [] for k in placed}
    for values in blocks:
        sums = {k: np.zeros((2, values.shape[1], k)) for k in placed}
        for view, by_k in zip(views, centres, strict=True):
            points = view.points(values)
            for k, own in by_k.items():
                leanings = points @ own.T
                nearest = (2 * leanings - np.square(own).sum(axis=1)).argmax(axis=1)
                sums[k] += view.weight * typical[k][nearest], leanings / len(views)
        for k, both in sums.items():
            found[k].append(both)
    return {
        k: Placement(affinities.argmax(axis=1), affinities, leanings, placed[k].centres)
        for k, (affinities, leanings) in ((k, np.hstack(parts)) for k, parts in found.items())
    }


def _averaging(groups: np.ndarray) -> np.ndarray:
    """Return the matrix that turns the samples' rows into their groups' means."""
    return np.asarray(indicators(groups).T / np.bincount(groups)[:, None])

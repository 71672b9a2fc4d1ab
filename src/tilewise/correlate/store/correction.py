"""The correction of a job's batches, and what it did."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tilewise.correlate.arithmetic import highest
from tilewise.correlate.interpret.components import MOST_VARIABLE, Components, share_explained
from tilewise.correlate.prepare.combat import Combat
from tilewise.correlate.prepare.submatrix import Submatrix
from tilewise.correlate.prepare.sums import take_rows
from tilewise.correlate.read.design import Design
from tilewise.correlate.store.joined import Joined
from tilewise.runtime.errors import located


@dataclass(frozen=True)
class Correction:
    """Each of the last three has the figures before and after, for the most variable features."""

    column: str
    keep: list[str]
    batches: list[str]
    uncorrected: int  # Features
    only_shifts: bool
    explained: list[float]  # The batches' share of the variance, beyond the kept covariates'
    scores: list[list[list[float]]]  # Of the first two principal components
    shares: list[list[float]]

    @classmethod
    def make(cls, joined: Joined, design: Design) -> Self:
        """From now on, `joined` gives corrected values."""
        _, batches, sizes = np.unique(design.batches, return_inverse=True, return_counts=True)
        shape = joined.feature_count, len(batches)
        covariates = np.reshape(design.covariates, (-1, len(batches))).T
        with located(f"`batch`, column {design.batch!r}: "):
            combat = Combat.fit(joined.read, shape[0], batches, covariates)
        rows = highest(combat.scatter, MOST_VARIABLE)
        before = take_rows(joined.read(), rows, shape)
        both = before, combat.apply(Submatrix(before, rows, slice(None)))
        joined.combat, components = combat, [*map(Components.of, both)]
        return cls(
            design.batch,
            design.keep,
            design.batches,
            int(np.count_nonzero(~combat.is_corrected)),
            bool(sizes.min() == 1),
            [round(share_explained(values, batches, covariates), 4) for values in both],
            [(own.scores.round(4) + 0.0).tolist() for own in components],
            [own.shares.round(4).tolist() for own in components],
        )

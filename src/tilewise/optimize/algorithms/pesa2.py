"""PESA-II, with region-based selection (Corne et al., 2001).

Only an archive of non-dominated points is kept. A grid over its objectives cuts it into boxes.
Parents come from boxes with few members, and a full archive loses a member of its fullest box.
"""

from typing import Any

import numpy as np
from pymoo.algorithms.base.genetic import GeneticAlgorithm
from pymoo.core.population import Population
from pymoo.core.selection import Selection
from pymoo.core.survival import Survival

from tilewise.optimize.algorithms.dominance import best_of

DIVISIONS = 32


class PESA2(GeneticAlgorithm):
    """`pop` holds the archive."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(
            selection=_ByRegion(),
            survival=_Archive(filter_infeasible=False),
            advance_after_initial_infill=True,
            **settings,
        )

    def _set_optimum(self) -> None:
        self.opt = self.pop


def boxes(scores: np.ndarray) -> np.ndarray:
    """Return each point's box, among the occupied ones, numbered from 0."""
    spans = np.ptp(scores, axis=0)
    shares = (scores - scores.min(axis=0)) / np.where(spans > 0, spans, 1)
    cells = np.minimum(shares * DIVISIONS, DIVISIONS - 1).astype(int)
    return np.unique(cells, axis=0, return_inverse=True)[1].ravel()


class _ByRegion(Selection):
    def _do(
        self, problem: Any, pop: Population, pairs: int, parents: int, random_state: Any, **_: Any
    ) -> np.ndarray:
        box = boxes(pop.get("F"))
        counts = np.bincount(box)
        one, other = random_state.integers(len(counts), size=(2, pairs, parents))
        won = np.where(counts[one] <= counts[other], one, other)
        starts = counts.cumsum() - counts
        return box.argsort(kind="stable")[starts[won] + random_state.integers(counts[won])]


class _Archive(Survival):
    def _do(self, problem: Any, pop: Population, n_survive: int, **_: Any) -> Population:
        scores, violations = pop.get("F", "CV")
        # Of the points in the fullest boxes the newest goes, so that a mere tie displaces none.
        kept = np.sort(best_of(scores, violations[:, 0]))[::-1]
        box = boxes(scores[kept])
        while len(kept) > n_survive:
            dropped = np.bincount(box)[box].argmax()
            kept, box = np.delete(kept, dropped), np.delete(box, dropped)
        return pop[kept[::-1]]

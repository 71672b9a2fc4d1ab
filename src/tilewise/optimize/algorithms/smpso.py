"""SMPSO, the speed-constrained multi-objective particle swarm (Nebro et al., 2009).

Each particle is drawn to its own best point and to a leader. Its speed is damped by Clerc's
constriction and capped at half of each variable's range, and every sixth particle is mutated.
The leaders are the non-dominated points so far, thinned by crowding distance.
"""

from typing import Any

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.population import Population
from pymoo.operators.mutation.pm import PM

from tilewise.optimize.algorithms.dominance import best_of, dominates
from tilewise.optimize.spaces import DISTRIBUTION_INDEX

INERTIA, PULLS, MUTATE_EVERY = 0.1, (1.5, 2.5), 6


class SMPSO(Algorithm):
    """`pop` holds the leaders."""

    def __init__(self, pop_size: int, sampling: np.ndarray) -> None:
        super().__init__()
        self.pop_size, self.sampling = pop_size, sampling
        self.mutation = PM(prob=1.0, eta=DISTRIBUTION_INDEX)

    def _initialize_infill(self) -> Population:
        return Population.new(X=self.sampling)

    def _initialize_advance(self, infills: Population, **_: Any) -> None:
        self.positions = infills.get("X")
        self.speeds = np.zeros_like(self.positions)
        self.own_best = infills.copy()
        self._choose_leaders(infills)

    def _infill(self) -> Population:
        random, here, size = self.random_state, self.positions, self.pop_size
        low, high = self.problem.bounds()
        one, other = random.integers(len(self.pop), size=(2, size))
        leaders = self.pop.get("X")[np.where(self.room[one] >= self.room[other], one, other)]
        pulls = random.uniform(*PULLS, (2, size, 1))
        to_own, to_leader = pulls * random.random((2, size, 1))
        speeds = INERTIA * self.speeds + to_own * (self.own_best.get("X") - here)
        speeds = _constriction(pulls.sum(axis=0)) * (speeds + to_leader * (leaders - here))
        speeds = np.clip(speeds, (low - high) / 2, (high - low) / 2)
        there = here + speeds
        speeds[(there < low) | (there > high)] *= -1
        swarm = Population.new(X=np.clip(there, low, high), V=speeds)
        self.mutation(self.problem, swarm[::MUTATE_EVERY], random_state=random)
        return swarm

    def _advance(self, infills: Population, **_: Any) -> None:
        moved = infills.get("index")
        self.positions[moved], self.speeds[moved] = infills.get("X", "V")
        no_worse = ~dominates(*self.own_best[moved].get("F", "CV"), *infills.get("F", "CV"))
        self.own_best[moved[no_worse]] = infills[no_worse]
        self._choose_leaders(Population.merge(self.pop, infills))

    def _choose_leaders(self, candidates: Population) -> None:
        scores, violations = candidates.get("F", "CV")
        kept = best_of(scores, violations[:, 0])
        self.room = crowding(scores[kept])
        while len(kept) > self.pop_size:
            kept = np.delete(kept, self.room.argmin())
            self.room = crowding(scores[kept])
        self.pop = candidates[kept]

    def _set_optimum(self) -> None:
        self.opt = self.pop


def crowding(scores: np.ndarray) -> np.ndarray:
    """Sum, for each point, the sides of the box between its neighbours. Ends get infinity."""
    room = np.zeros(len(scores))
    for values in scores.T:
        order = values.argsort(kind="stable")
        ranked = values[order]
        room[order[1:-1]] += (ranked[2:] - ranked[:-2]) / (ranked[-1] - ranked[0] or 1)
        room[order[0]] = room[order[-1]] = np.inf
    return room


def _constriction(pull: np.ndarray) -> np.ndarray:
    """Above 4 it is negative, as the paper gives it, and turns the particle round."""
    strong = np.maximum(pull, 4)
    return np.where(pull > 4, 2 / (2 - strong - np.sqrt(strong**2 - 4 * strong)), 1)

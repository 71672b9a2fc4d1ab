"""The algorithms, behind an ask and a tell that take any number of points at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.spea2 import SPEA2, SPEA2Survival
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.duplicate import DuplicateElimination
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.termination import NoTermination
from pymoo.operators.mutation.pm import PM

from tilewise.optimize.algorithms.dominance import best_of
from tilewise.optimize.algorithms.in_turns import DE, GDE3, PSO
from tilewise.optimize.algorithms.pesa2 import PESA2
from tilewise.optimize.algorithms.smpso import SMPSO
from tilewise.optimize.settings import METHODS
from tilewise.optimize.spaces import Space

BUILDERS: dict[str, Callable[..., Any]] = {
    "nsga2": NSGA2,
    # pymoo's default survival is one object, which remembers the run before.
    "spea2": lambda **settings: SPEA2(survival=SPEA2Survival(normalize=True), **settings),
    "pesa2": PESA2,
    "smpso": SMPSO,
    "gde3": GDE3,
    "ga": GA,
    "de": DE,
    "pso": PSO,
}


class Optimiser:
    def __init__(
        self, name: str, space: Space, objectives: int, size: int, seed: int, start: np.ndarray
    ) -> None:
        """The first population is `start`, filled up at random."""
        self.space, self.objectives, self.size = space, objectives, size
        self.in_turns, self.asked = METHODS[name].by_differences, 0
        self.random = np.random.default_rng([seed, 1])
        first = np.vstack([start, space.sample(size, self.random)])[:size]
        operators = {} if self.in_turns else space.operators() | {"eliminate_duplicates": _Unseen()}
        self.algorithm = BUILDERS[name](pop_size=size, sampling=first, **operators)
        if name == "gde3" and len(start):  # Differences alone never leave where all points agree.
            self.algorithm.mating.mutation = PM(prob=0.2)
        shape = Problem(len(space.low), objectives, xl=space.low, xu=space.high)
        self.algorithm.setup(shape, seed=seed, termination=NoTermination())

    def ask_first(self) -> Population:
        return self.algorithm.ask()

    def ask(self, count: int) -> Population:
        """Return at most a population, and fewer where a small space has no new points to give."""
        turns = (self.asked + np.arange(count)) % self.size
        self.asked += count
        if not self.algorithm.is_initialized:  # Nothing is known yet, and workers are waiting.
            points = self.space.sample(count, self.random)
            return Population.new(X=points, V=np.zeros_like(points), index=turns)
        if self.in_turns:
            return self.algorithm.ask()[turns].set("index", turns)
        self.algorithm.n_offsprings = count
        offspring = self.algorithm.ask()
        return Population.empty() if offspring is None else offspring

    def tell(self, batch: Population, values: np.ndarray) -> None:
        """A failed evaluation has NaN, and loses to any other."""
        failed = np.isnan(values[:, :1])
        scores = np.where(failed, np.inf, values[:, : self.objectives])
        excess = np.maximum(values[:, self.objectives :], 0).sum(axis=1, keepdims=True)
        for one, f, cv in zip(batch, scores, np.where(failed, np.inf, excess), strict=True):
            one.F, one.CV = f, cv
        # One constraint stands for them all, and for failure. Before that it only costs time.
        if failed.any() or excess.any():
            self.algorithm.problem.n_ieq_constr = 1
        with np.errstate(divide="ignore", invalid="ignore"):  # SPEA2 scales by a range of 0.
            self.algorithm.tell(infills=batch)

    def population(self) -> np.ndarray:
        return self.algorithm.pop.get("X")

    def front(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the feasible points that no other member dominates, and their objectives, in
        order.
        """
        members = self.algorithm.pop
        points, scores, excess = members.get("X", "F", "CV")
        best = best_of(scores, excess[:, 0])
        best = best[excess[best, 0] == 0]
        return points[best], scores[best]


class _Unseen(DuplicateElimination):
    """It finds repeated points by hashing, where pymoo measures the distance of every pair."""

    def do(self, new: Population, *others: Population) -> Population:
        seen = {one.X.tobytes() for other in others for one in other}
        firsts: dict[bytes, int] = {}
        for i, one in enumerate(new):
            firsts.setdefault(one.X.tobytes(), i)
        return new[[i for point, i in firsts.items() if point not in seen]]

"""pymoo's DE, GDE3 and PSO, which can here be told of a part of a generation.

Each new point challenges one member, whose place is its `index`. DE needs no more than that.
"""

from typing import Any

from pymoo.algorithms.moo import gde3
from pymoo.algorithms.soo.nonconvex import pso
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.core.population import Population
from pymoo.util.dominator import get_relation

__all__ = ["DE", "GDE3", "PSO"]


class GDE3(gde3.GDE3):
    """Survival reorders the members, so a trial remembers its parent itself."""

    pop: Population

    def _infill(self) -> Population:
        trials = super()._infill()
        for trial, parent in zip(trials, self.pop, strict=True):
            trial.data["parent"] = parent
        return trials

    def _advance(self, infills: Population, **_: Any) -> None:
        beaten = set()
        for trial in infills:
            parent = trial.data.pop("parent", None)
            if parent and (relation := get_relation(parent, trial)):
                beaten.add(trial if relation == 1 else parent)
        rest = Population.create(*(one for one in (*self.pop, *infills) if one not in beaten))
        self.pop = self.survival.do(
            self.problem, rest, n_survive=self.pop_size, random_state=self.random_state
        )


class PSO(pso.PSO):
    def _advance(self, infills: Population, **_: Any) -> None:
        swarm = self.particles.copy()
        swarm[infills.get("index")] = infills
        self.sbest = self._social_best()
        super()._advance(swarm)

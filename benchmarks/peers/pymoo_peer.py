"""Bare pymoo on ZDT1 with the paper's settings: `benchmark`, or `function` for single points."""

import sys

from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import ElementwiseProblem
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.pm import PM
from pymoo.optimize import minimize
from pymoo.problems import get_problem


class OneByOne(ElementwiseProblem):
    def _evaluate(self, point, out):
        x = point.tolist()
        g = 1 + 9 * sum(x[1:]) / (len(x) - 1)
        out["F"] = [x[0], g * (1 - (x[0] / g) ** 0.5)]


problem = (
    get_problem("zdt1") if sys.argv[1] == "benchmark" else OneByOne(n_var=30, n_obj=2, xl=0, xu=1)
)
algorithm = NSGA2(100, crossover=SBX(prob=0.9, eta=20), mutation=PM(prob=1.0, eta=20))
minimize(problem, algorithm, ("n_eval", 25_000), seed=1)

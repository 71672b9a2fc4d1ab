"""Prints as JSON the front of jMetalPy's SMPSO or Platypus's PESA2: ALGORITHM PROBLEM SEED."""

import json
import logging
import random
import sys

import numpy as np


def smpso(name):
    from jmetal import problem as problems
    from jmetal.algorithm.multiobjective.smpso import SMPSO
    from jmetal.operator.mutation import PolynomialMutation
    from jmetal.util.archive import CrowdingDistanceArchive
    from jmetal.util.termination_criterion import StoppingByEvaluations

    problem = getattr(problems, name.upper())()
    search = SMPSO(
        problem=problem,
        swarm_size=100,
        mutation=PolynomialMutation(1 / problem.number_of_variables(), 20),
        leaders=CrowdingDistanceArchive(100),
        termination_criterion=StoppingByEvaluations(25_000),
    )
    search.run()
    return search.result()


def pesa2(name):
    import platypus

    problem = platypus.DTLZ2(3) if name == "dtlz2" else getattr(platypus, name.upper())()
    if name == "zdt4":  # Platypus bounds every variable by 0 and 1, which is another problem.
        for i in range(1, problem.nvars):
            problem.types[i] = platypus.Real(-5, 5)
    variator = platypus.GAOperator(platypus.SBX(0.9, 20), platypus.PM(1, 20))
    search = platypus.PESA2(problem, 100, divisions=32, capacity=100, variator=variator)
    search.run(25_000)
    return search.result


algorithm, problem, seed = sys.argv[1:]
logging.disable()
random.seed(int(seed))
np.random.seed(int(seed))
front = {"smpso": smpso, "pesa2": pesa2}[algorithm](problem)
print(json.dumps([[float(value) for value in point.objectives] for point in front]))

"""pymoo's test problems."""

from dataclasses import replace
from typing import Any

import numpy as np
from pymoo.problems import get_problem

from tilewise.optimize.problems import Evaluate, Rows
from tilewise.optimize.settings import Problem, Variable
from tilewise.runtime.errors import InputError

_EQUAL_WITHIN = 1e-4  # As in pymoo


def describe(problem: Problem) -> Problem:
    """Give a benchmark its variables, objectives and constraints."""
    found = _built(problem)
    is_binary = found.vtype is bool or problem.source.lower() == "zdt5"  # Which pymoo calls real
    kind = "binary" if is_binary else "integer" if found.vtype is int else "real"
    bounds = zip(found.xl.tolist(), found.xu.tolist(), strict=True)
    return replace(
        problem,
        variables={f"x{i + 1}": Variable(kind, *pair) for i, pair in enumerate(bounds)},
        objectives=[f"f{i + 1}" for i in range(found.n_obj)],
        constraints=[f"g{i + 1}" for i in range(found.n_ieq_constr + found.n_eq_constr)],
    )


def prepare(problem: Problem) -> Evaluate:
    found = _built(problem)

    def evaluate(rows: Rows) -> Rows:
        with np.errstate(all="ignore"):
            f, g, h = found.evaluate(np.array(rows), return_values_of=["F", "G", "H"])
        return np.hstack([f, g, abs(h) - _EQUAL_WITHIN]).tolist()

    return evaluate


def _built(problem: Problem) -> Any:
    try:
        return get_problem(problem.source, **problem.options)
    except Exception as error:
        raise InputError(
            f"pymoo cannot build {problem.source} ({error}); "
            "write the problem as {benchmark: NAME, options: {...}} with what it takes"
        ) from None

"""The kinds of problem. Each module has `prepare(problem)`, which a worker calls once.

It gives a function from points to their values: the objectives, and then the constraints.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from tilewise.optimize.settings import Problem
from tilewise.runtime.errors import quoted, some

Rows = list[list[float]]
Evaluate = Callable[[Rows], Rows]


class EvaluationError(Exception):
    """One evaluation has failed, for the reason given. The search goes on."""


def prepare(problem: Problem) -> Evaluate:
    return import_module(f"{__name__}.{problem.kind}").prepare(problem)


def by_name(problem: Problem, call: Callable[[dict[str, Any]], Any]) -> Evaluate:
    """Wrap a user's `call`, which takes the variables as a dict."""
    names, wanted = [*problem.variables], problem.objectives + problem.constraints
    casts = {
        name: int if variable.type == "integer" else bool
        for name, variable in problem.variables.items()
        if variable.type != "real"
    }

    def evaluate(row: list[float]) -> list[float]:
        variables: dict[str, Any] = dict(zip(names, row, strict=True))
        for name, cast in casts.items():
            variables[name] = cast(variables[name])
        return _numbers(call(variables), wanted)

    return lambda rows: [*map(evaluate, rows)]


def _numbers(answer: Any, names: list[str]) -> list[float]:
    """Take the values from a dict, or from as many numbers as there are names."""
    try:
        if hasattr(answer, "keys"):
            return [float(answer[name]) for name in names]
        values = (
            answer
            if isinstance(answer, list | tuple) or getattr(answer, "ndim", False)
            else [answer]
        )
        return [float(value) for value, _ in zip(values, names, strict=True)]
    except (KeyError, TypeError, ValueError, OverflowError):
        raise EvaluationError(
            f"it gave {quoted(str(answer), 100)}, not a number for each of {some(names)}"
        ) from None

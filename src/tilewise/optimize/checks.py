"""What the schema cannot say about a job, checked before any job runs, and the files it reads."""

import math
import os
import re
from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tilewise.optimize.settings import KINDS, METHODS, Engine, Problem, Variable
from tilewise.runtime import user_code
from tilewise.runtime.errors import InputError, counted, nearest, some
from tilewise.runtime.reads.reach import programs

OWN_COLUMNS = "seed", "evaluation", "feasible", "failure"

_OF_USERS = "variables", "objectives", "constraints", "data"
_KEYS = {
    "benchmark": ("options",),
    "function": (*_OF_USERS, "setup"),
    "command": _OF_USERS,
    "panel": (),
}


def check_job(job: dict[str, Any], cohorts: Collection[str], place: str) -> Problem:
    if isinstance(job["problem"], dict):
        _check_definition(job["problem"], f"{place}.problem")
    problem = Problem.of_config(job["problem"])
    _check_source(problem, cohorts, f"{place}.problem")
    if problem.objectives:  # A benchmark's are known only to pymoo.
        check_algorithm(job["algorithm"], problem, place)
        check_reference(job["reference_point"], problem.objectives, place)
    if job["evaluations"] < job["population"]:
        raise InputError(
            f"{place}: {job['evaluations']:,} evaluations do not cover a population of "
            f"{job['population']:,}; raise `evaluations` or lower `population`"
        )
    _check_engine(Engine(**job["evaluator"]), f"{place}.evaluator")
    return problem


def check_algorithm(name: str | None, problem: Problem, place: str) -> None:
    has_choices = problem.kind == "panel" or any(
        variable.type == "binary" for variable in problem.variables.values()
    )
    many = len(problem.objectives) > 1
    able = [
        name
        for name, method in METHODS.items()
        if (method.many_objectives or not many) and not (method.by_differences and has_choices)
    ]
    if name and name not in able:
        reason = "takes only real and integer variables"
        if many and not METHODS[name].many_objectives:
            reason = f"takes one objective, and the problem has {len(problem.objectives)}"
        raise InputError(f"{place}: {name} {reason}; use one of {some(able)}")


def check_reference(point: list[float], objectives: list[str], place: str) -> None:
    if point and len(point) != len(objectives):
        raise InputError(
            f"{place}: `reference_point` has {counted(len(point), 'number')}; "
            f"give one for each of {some(objectives)}"
        )


def files_of(problem: Problem) -> list[str]:
    """List the files that the config names. What else the code reads is recorded as it runs."""
    found = [*problem.data]
    if problem.kind == "function":
        found += map(user_code.file_of, filter(None, [problem.source, problem.setup]))
    if problem.kind == "command":
        found += programs(problem.source)
    return [*dict.fromkeys(map(os.path.normpath, found))]


def benchmark_names() -> list[str]:
    """pymoo keeps them inside a function, and takes a second to import."""
    package = find_spec("pymoo")
    assert package and package.origin
    source = Path(package.origin).with_name("problems").joinpath("__init__.py").read_text()
    return re.findall(r"""["']([\w^-]+)["']: \w+,""", source)


def _check_definition(given: dict[str, Any], place: str) -> None:
    kinds = [kind for kind in KINDS if given[kind]]
    if len(kinds) != 1:
        raise InputError(f"{place}: give exactly one of {some(KINDS)}")
    allowed = _KEYS[kinds[0]]
    for key in *_OF_USERS, "setup", "options":
        if given[key] and key not in allowed:
            raise InputError(f"{place}: `{key}` does not go with `{kinds[0]}`; remove it")
        if key in ("variables", "objectives") and key in allowed and not given[key]:
            raise InputError(f"{place}: the key {key!r} is missing; add it")
    names = [*OWN_COLUMNS, *given["variables"], *given["objectives"], *given["constraints"]]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{place}: two columns would be named {repeated[0]!r}; rename one")
    for name, variable in given["variables"].items():
        _check_variable(variable, f"{place}.variables.{name}")


def _check_variable(given: Any, place: str) -> None:
    try:
        kind, low, high = Variable.of_config(given)
    except (TypeError, ValueError, KeyError):
        raise InputError(
            f"{place}: write it as [low, high], {{type: integer, bounds: [low, high]}} or binary"
        ) from None
    if not (low < high and math.isfinite(high - low)):
        raise InputError(f"{place}: the bounds must be finite, and the first below the second")
    if kind == "integer" and (low % 1 or high % 1 or max(-low, high) > 1e15):
        raise InputError(f"{place}: an integer's bounds must be whole numbers, within 1e15")


def _check_source(problem: Problem, cohorts: Collection[str], place: str) -> None:
    name = problem.source
    if problem.kind == "function":
        user_code.check(name, f"{place}.function")
        if problem.setup:
            user_code.check(problem.setup, f"{place}.setup")
    elif problem.kind == "panel" and name not in cohorts:
        remedy = f"use one of {some([*cohorts])}" if cohorts else "add one for the cohort"
        raise InputError(f"{place}.panel: there is no correlate job {name!r}; {remedy}")
    elif problem.kind == "benchmark" and name.lower() not in (names := benchmark_names()):
        match = nearest(name, names)
        remedy = f"did you mean {match!r}?" if match else "name one such as zdt1, or a `function`"
        raise InputError(f"{place}: pymoo has no benchmark {name!r}; {remedy}")


def _check_engine(engine: Engine, place: str) -> None:
    if engine.slurm is not None and (engine.engine != "dask" or engine.address):
        raise InputError(f"{place}: `slurm` goes with `engine: dask` and no `address`")
    if engine.slurm is not None and not engine.workers:
        raise InputError(f"{place}: `slurm` needs the number of jobs to submit; give `workers`")
    if engine.address and engine.engine == "processes":
        raise InputError(f"{place}: `address` needs an `engine`; set it to dask or spark")

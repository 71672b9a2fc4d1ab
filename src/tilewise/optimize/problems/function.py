"""A user's Python function, and the set-up that loads its data."""

import inspect
import re
from importlib import import_module
from pathlib import Path
from typing import Any

from tilewise.optimize.problems import Evaluate, EvaluationError, by_name
from tilewise.optimize.settings import Problem
from tilewise.runtime import user_code
from tilewise.runtime.errors import InputError
from tilewise.runtime.reads.observer import observed

_LATE_IMPORT = re.compile(rb"^[ \t]+(import|from) ", re.MULTILINE)


def prepare(problem: Problem) -> Evaluate:
    function = user_code.load(problem.source)
    # numpy is seeded only once it is there, and a hundred workers should not import it for nothing.
    files = map(Path, user_code.files(problem.source))
    if any(_LATE_IMPORT.search(file.read_bytes()) for file in files):
        import_module("numpy.random")
    loaded = [_set_up(problem.setup, problem.data)] if problem.setup else []

    def call(variables: dict[str, Any]) -> Any:
        try:
            return function(variables, *loaded)
        except (Exception, SystemExit) as error:
            raise EvaluationError(user_code.explain(error, problem.source)) from None

    return by_name(problem, call)


def _set_up(reference: str, files: list[str]) -> Any:
    setup = user_code.load(reference)
    try:
        with observed():
            return setup(*files) if inspect.signature(setup).parameters else setup()
    except (Exception, SystemExit) as error:
        raise InputError(f"{user_code.explain(error, reference)}; correct the set-up") from None

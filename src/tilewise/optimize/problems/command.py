"""An external command, run by the shell once for each evaluation."""

import json
import re
import subprocess
from contextlib import suppress
from typing import Any

from tilewise.optimize.problems import Evaluate, EvaluationError, by_name
from tilewise.optimize.settings import Problem
from tilewise.runtime.errors import quoted


def prepare(problem: Problem) -> Evaluate:
    placeholder = re.compile(rf"(?<!\$)\{{({'|'.join(map(re.escape, problem.variables))})\}}")

    def call(variables: dict[str, Any]) -> Any:
        # Only numbers are put in, so there is nothing to quote. A binary becomes 0 or 1.
        line = placeholder.sub(lambda match: repr(+variables[match[1]]), problem.source)
        done = subprocess.run(
            ["/bin/sh", "-c", line],
            input=json.dumps(variables) + "\n",
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            said = _last_line(done.stderr)
            raise EvaluationError(
                f"the command exited with status {done.returncode}"
                f"{said and f' after {quoted(said, 200)}'}"
            )
        return _answer(done.stdout)

    return by_name(problem, call)


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]


def _answer(printed: str) -> Any:
    """Read JSON, or numbers in a row. Where the command prints more, its last line counts."""
    for text in printed, _last_line(printed):
        with suppress(ValueError):
            return json.loads(text)
    return _last_line(printed).replace(",", " ").split()

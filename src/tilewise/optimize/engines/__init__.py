"""Where points are evaluated. Each engine's module has `connect`, which gives an `Evaluator`.

On every engine a user's code runs in a `Worker`, a process of its own that can be killed and
replaced. So a hang or a crash means the same everywhere, and never harms Dask or Spark.
"""

from contextlib import AbstractContextManager
from importlib import import_module
from importlib.util import find_spec
from typing import Protocol

from tilewise.optimize.engines.tasks import Assignment, Done, Task
from tilewise.optimize.settings import Engine
from tilewise.runtime.errors import InputError

_PACKAGES = {"dask": "distributed", "spark": "pyspark"}


class Evaluator(Protocol):
    workers: int
    task_seconds: float  # The work that makes a task worth its overhead

    def submit(self, tasks: list[Task]) -> None:
        """Send out tasks, which are never more than the idle workers."""

    def finished(self) -> list[Done]:
        """Wait a while, and return what has ended, if anything. A task may come back with only some
        of its outcomes.
        """


def connect(
    assignment: Assignment, engine: Engine, cores: int
) -> AbstractContextManager[Evaluator]:
    """`cores` are the job's own. Leaving the context ends all that it started."""
    needed = [_PACKAGES.get(engine.engine), engine.slurm is not None and "dask_jobqueue"]
    if missing := [package for package in needed if package and not find_spec(package)]:
        raise InputError(
            f"the engine {engine.engine} needs {missing[0]}; "
            f"install it with: pip install '/path/to/clone[{engine.engine}]'"
        )
    return import_module(f"{__name__}.{engine.engine}").connect(assignment, engine, cores)

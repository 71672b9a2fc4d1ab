"""What a search and its workers send each other, and how a task is evaluated."""

import math
import random
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from tilewise.optimize.problems import Evaluate, EvaluationError, Rows
from tilewise.optimize.settings import Problem
from tilewise.runtime.reads.notes import Notebook


@dataclass(frozen=True)
class Assignment:
    problem: Problem
    seed: int
    timeout: float
    folder: str  # That paths are relative to
    notebook: Notebook | None = None  # For what the user's code reads

    @property
    def too_slow(self) -> str:
        return f"it ran past the `timeout` of {self.timeout:,g} s"


class Task(NamedTuple):
    numbers: list[int]  # Of the evaluations, within the run
    rows: Rows
    patience: float  # After these seconds the rest is handed back, for other workers to share.


class Outcome(NamedTuple):
    number: int
    values: list[float]  # Empty if it failed
    failure: str
    seconds: float


Done = tuple[Task, list[Outcome]]


def carry_out(
    task: Task, evaluate: Evaluate, assignment: Assignment, starting: Callable[[int], None]
) -> list[Outcome]:
    """`starting` hears of each evaluation before it can bring the process down."""
    problem, outcomes, began = assignment.problem, [], time.perf_counter()
    names = problem.objectives + problem.constraints
    stride = len(task.rows) if problem.is_vectorised else 1
    for first in range(0, len(task.rows), stride):
        starting(task.numbers[first])
        _seed(assignment.seed, task.numbers[first])
        started, failure = time.perf_counter(), ""
        try:
            answers = evaluate(task.rows[first : first + stride])
        except EvaluationError as error:
            answers, failure = [[]] * stride, str(error).encode(errors="replace").decode()
        ended = time.perf_counter()
        seconds = (ended - started) / stride
        failure = assignment.too_slow if seconds > assignment.timeout else failure
        for number, values in zip(task.numbers[first : first + stride], answers, strict=True):
            why = failure or _not_finite(values, names)
            outcomes.append(Outcome(number, [] if why else values, why, seconds))
        if ended - began > task.patience:
            break
    return outcomes


def _seed(run: int, number: int) -> None:
    """A function that draws from the global generators then draws the same on any worker."""
    seed = (run * 2654435761 + number) % 2**32
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed)


def _not_finite(values: list[float], names: list[str]) -> str:
    if all(map(math.isfinite, values)):
        return ""
    pairs = zip(names, values, strict=True)
    return next(f"it gave {value} for {name}" for name, value in pairs if not math.isfinite(value))

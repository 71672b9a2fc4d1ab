"""The default engine: workers on the job's own machine."""

import resource
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait

from tilewise.optimize.engines import Evaluator
from tilewise.optimize.engines.tasks import Assignment, Done, Task, carry_out
from tilewise.optimize.engines.worker import Worker
from tilewise.optimize.problems import prepare
from tilewise.optimize.settings import Engine


@contextmanager
def connect(assignment: Assignment, engine: Engine, cores: int) -> Iterator[Evaluator]:
    if assignment.problem.is_vectorised:
        yield InPlace(assignment)
        return
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with suppress(ValueError):  # Each worker takes two, and the usual limit is 1,024.
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    pool = Pool(assignment, engine.workers or cores)
    try:
        yield pool
    finally:
        for worker in pool.idle + pool.busy:
            worker.stop()
        for worker in pool.idle + pool.busy:
            worker.close()


class Pool:
    task_seconds = 0.02

    def __init__(self, assignment: Assignment, workers: int) -> None:
        self.assignment, self.workers = assignment, workers
        self.idle: list[Worker] = []
        self.busy: list[Worker] = []

    def submit(self, tasks: list[Task]) -> None:
        for task in tasks:
            self.busy.append(self.idle.pop() if self.idle else Worker(self.assignment, forked=True))
            self.busy[-1].give(task)

    def finished(self) -> list[Done]:
        soonest = min(worker.deadline for worker in self.busy) - time.monotonic()
        spoken = wait([worker.connection for worker in self.busy], min(max(soonest, 0), 1))
        found = []
        for worker in [*self.busy]:
            if done := worker.done(worker.connection in spoken):
                found.append(done)
                self.busy.remove(worker)
                self.idle += [worker] if worker.is_alive else []
        return found


class InPlace:
    """It evaluates pymoo's benchmarks, which take microseconds and can neither hang nor crash."""

    workers, task_seconds = 1, 0.0

    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.evaluate = assignment, prepare(assignment.problem)

    def submit(self, tasks: list[Task]) -> None:
        (self.task,) = tasks

    def finished(self) -> list[Done]:
        return [(self.task, carry_out(self.task, self.evaluate, self.assignment, lambda _: None))]

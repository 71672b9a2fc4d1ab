"""Spark: on this machine, bound to loopback, or on the cluster of a master URL."""

import os
import pickle
import socket
import sys
import uuid
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from math import ceil
from typing import Any

from pyspark import SparkConf, SparkContext

from tilewise.optimize.engines import Evaluator, remote
from tilewise.optimize.engines.tasks import Assignment, Done, Task
from tilewise.optimize.settings import Engine
from tilewise.runtime.errors import InputError
from tilewise.runtime.threads import slices

LOOPBACK = "127.0.0.1"
# A job answers only when all its tasks have, but costs far more than a task does.
JOBS_AT_A_TIME = 10
_MAX_JOBS = 1000


@contextmanager
def connect(assignment: Assignment, engine: Engine, cores: int) -> Iterator[Evaluator]:
    context = _context(engine, cores)
    threads = ThreadPoolExecutor(_MAX_JOBS)
    try:
        yield Jobs(context, threads, assignment, engine.workers)
    finally:
        context.stop()
        threads.shutdown(wait=False, cancel_futures=True)


class Jobs:
    task_seconds = 0.5

    def __init__(
        self, context: Any, threads: ThreadPoolExecutor, assignment: Assignment, workers: int | None
    ) -> None:
        self.context, self.threads, self.assignment = context, threads, assignment
        self.limit, self.workers = workers, workers or context.defaultParallelism
        self.evaluate = partial(remote.evaluate, run=uuid.uuid4().hex)
        self.running: set[Future[list[Done]]] = set()

    def submit(self, tasks: list[Task]) -> None:
        for some in slices(len(tasks), ceil(len(tasks) / JOBS_AT_A_TIME)):
            self.running.add(self.threads.submit(self._run, tasks[some]))

    def finished(self) -> list[Done]:
        ended, self.running = wait(self.running, return_when=FIRST_COMPLETED)
        self.workers = self.limit or self.context.defaultParallelism  # Executors come and go.
        return [done for job in ended for done in job.result()]

    def _run(self, tasks: list[Task]) -> list[Done]:
        parcels = [pickle.dumps((self.assignment, task)) for task in tasks]
        answers = self.context.parallelize(parcels, len(parcels)).map(self.evaluate).collect()
        if errors := [answer for answer in answers if isinstance(answer, InputError)]:
            raise errors[0]
        return [*zip(tasks, answers, strict=True)]


def _context(engine: Engine, cores: int) -> Any:
    host = LOOPBACK if engine.is_local else engine.host or socket.gethostname()
    master = engine.address or f"local[{engine.workers or cores},4]"  # 4 tries, as on a cluster
    settings = {
        "spark.driver.host": host,
        "spark.driver.bindAddress": host,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
    }
    os.environ["SPARK_LOCAL_IP"] = host
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    if engine.is_local:
        settings |= {"spark.authenticate": "true"}  # With a secret of Spark's own making
        os.environ |= {"PYSPARK_PYTHON": sys.executable, "PYTHONPATH": os.pathsep.join(sys.path)}
    try:
        return SparkContext(master, "tilewise", conf=SparkConf().setAll([*settings.items()]))
    except Exception as error:
        said = " ".join(str(error).splitlines()[:2])
        raise InputError(
            f"Spark did not start on {master} ({said}); it needs Java 17 or later, and a valid "
            "`address` or none"
        ) from None

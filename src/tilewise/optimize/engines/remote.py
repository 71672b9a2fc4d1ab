"""What runs inside Dask's and Spark's own workers. It keeps a run's `Worker`s between tasks."""

import pickle
import threading
import time
from dataclasses import dataclass, field

from tilewise.optimize.engines.tasks import Outcome
from tilewise.optimize.engines.worker import Worker
from tilewise.runtime.errors import InputError


@dataclass
class _Crew:
    idle: list[Worker] = field(default_factory=list)
    everyone: set[Worker] = field(default_factory=set)
    lease: threading.Timer | None = None


_crews: dict[str, _Crew] = {}
_lock = threading.RLock()


def evaluate(parcel: bytes, run: str, lease: float | None = None) -> list[Outcome] | InputError:
    """The assignment and task come pickled, or Dask would search every number for its keys."""
    assignment, task = pickle.loads(parcel)
    with _lock:
        if run not in _crews and lease:
            renew(run, lease)
        crew = _crews.setdefault(run, _Crew())
        worker = crew.idle.pop() if crew.idle else Worker(assignment, forked=False)
        crew.everyone.add(worker)
    worker.give(task)
    try:
        done = None
        while not done:
            left = min(max(worker.deadline - time.monotonic(), 0), 1)
            done = worker.done(worker.connection.poll(left))
    except InputError as error:
        worker.close()
        return error  # Raised, it would be retried and logged as the engine's own fault.
    finally:
        with _lock:
            crew.idle += [worker] if worker.is_alive else []
            crew.everyone -= set() if worker.is_alive else {worker}
    return done[1]


def renew(run: str, seconds: float) -> None:
    """A cluster may outlive a run. It dismisses the run's workers unless this is called again."""
    with _lock:
        crew = _crews.setdefault(run, _Crew())
        if crew.lease:
            crew.lease.cancel()
        crew.lease = threading.Timer(seconds, dismiss, [run])
        crew.lease.daemon = True
        crew.lease.start()


def dismiss(run: str) -> None:
    with _lock:
        crew = _crews.pop(run, _Crew())
        if crew.lease:
            crew.lease.cancel()
        for worker in crew.everyone:
            worker.stop()
        for worker in crew.idle:
            worker.close()

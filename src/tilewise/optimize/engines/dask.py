"""Dask: a cluster in this process, one that is already running, or one of SLURM jobs.

Every address is given, since Dask's defaults listen on all interfaces and look for a route to the
internet. A scheduler runs whatever it is sent, so those started here admit only this run's key.
"""

import logging
import os
import pickle
import queue
import shlex
import socket
import subprocess
import sys
import tempfile
import threading
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import dask
from distributed import Client, KilledWorker, LocalCluster, Security

from tilewise.optimize.engines import Evaluator, remote
from tilewise.optimize.engines.tasks import Assignment, Done, Outcome, Task
from tilewise.optimize.settings import Engine
from tilewise.runtime.errors import InputError, counted

log = logging.getLogger(__name__)

LOOPBACK, SLURM_LOGS = "127.0.0.1", "logs/optimize/dask"
RENEW_SECONDS, LEASE_SECONDS = 5, 60
_NO_PAGES = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
}


@contextmanager
def connect(assignment: Assignment, engine: Engine, cores: int) -> Iterator[Evaluator]:
    for library in "distributed", "tornado", "asyncio":
        logging.getLogger(library).setLevel(logging.CRITICAL)
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(_NO_PAGES))
        cluster, workers = None, engine.workers or (cores if engine.is_local else None)
        if not engine.address:
            security = stack.enter_context(_key())
            cluster = _local(workers, security) if engine.is_local else _slurm(engine, security)
            stack.callback(_close, cluster)
        try:
            client = stack.enter_context(Client(cluster or engine.address, set_as_default=False))
        except (OSError, ValueError) as error:
            raise InputError(
                f"no Dask scheduler answers at {engine.address} ({error}); check `address`"
            ) from None
        evaluator = Futures(client, assignment, workers)
        stack.callback(evaluator.close)
        if engine.slurm is not None:
            _submit_jobs(cluster, evaluator.workers)
            evaluator.jobs = cluster
        yield evaluator


class Futures:
    task_seconds = 0.2

    def __init__(self, client: Any, assignment: Assignment, workers: int | None) -> None:
        """Without `workers`, it uses as many as the cluster has threads."""
        self.client, self.assignment, self.run = client, assignment, uuid.uuid4().hex
        self.limit, self.workers = workers, workers or self._threads()
        self.jobs: Any = None
        self.tasks: dict[Any, Task] = {}
        self.ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.closed = threading.Event()
        threading.Thread(target=self._keep_up, daemon=True).start()

    def submit(self, tasks: list[Task]) -> None:
        parcels = [pickle.dumps((self.assignment, task)) for task in tasks]
        futures = self.client.map(
            remote.evaluate, parcels, run=self.run, lease=LEASE_SECONDS, pure=False
        )
        for future, task in zip(futures, tasks, strict=True):
            self.tasks[future] = task
            future.add_done_callback(self.ended.put)

    def finished(self) -> list[Done]:
        futures = [self.ended.get()]
        futures += [self.ended.get() for _ in range(self.ended.qsize())]
        try:
            answers = self.client.gather(futures)  # In one exchange
        except (KilledWorker, CancelledError, OSError):
            answers = [*map(self._answer, futures)]
        if errors := [answer for answer in answers if isinstance(answer, InputError)]:
            raise errors[0]
        return [*zip(map(self.tasks.pop, futures), answers, strict=True)]

    def close(self) -> None:
        self.closed.set()
        with suppress(Exception):  # Else the lease runs out.
            self.client.cancel([*self.tasks])
            self.client.run(remote.dismiss, self.run, on_error="ignore")

    def _answer(self, future: Any) -> Any:
        try:
            return future.result()
        except KilledWorker:
            return [Outcome(self.tasks[future].numbers[0], [], "its Dask workers died", 0.0)]
        except (CancelledError, OSError) as error:
            return InputError(f"Dask gave up on the run ({error}); run again, which resumes it")

    def _threads(self) -> int:
        if not (threads := sum(self.client.nthreads().values())):
            log.info("waiting for the Dask cluster to get workers")
        return threads or 1

    def _keep_up(self) -> None:
        while not self.closed.wait(RENEW_SECONDS):
            with suppress(Exception):  # A lost scheduler shows in the futures.
                self.client.run(remote.renew, self.run, LEASE_SECONDS, on_error="ignore")
                self.workers = self.limit or self._threads()
                if self.jobs is not None:
                    self.jobs.scale(self.workers)  # Replaces those that reached their time limit


@contextmanager
def _key() -> Iterator[Any]:
    """Make a key in a private folder that the nodes share. Its path is relative, since job scripts
    do not quote.
    """
    with tempfile.TemporaryDirectory(prefix=".tilewise-key-", dir=os.curdir) as folder:
        key, cert = (os.path.relpath(f"{folder}/{name}.pem") for name in ("key", "cert"))
        command = "openssl req -x509 -newkey rsa:2048 -nodes -days 365 -subj /CN=tilewise"
        subprocess.run(
            [*command.split(), "-keyout", key, "-out", cert], check=True, capture_output=True
        )
        roles = "client", "scheduler", "worker"
        files = {f"tls_{r}_{kind}": f for r in roles for kind, f in (("key", key), ("cert", cert))}
        yield Security(require_encryption=True, tls_ca_file=cert, **files)


def _local(workers: int | None, security: Any) -> Any:
    """Dask's threads only wait for our processes, so one Dask worker can hold them all."""
    return LocalCluster(
        n_workers=1,
        threads_per_worker=workers,
        processes=False,
        memory_limit=0,
        host=LOOPBACK,
        protocol="tls://",
        security=security,
        dashboard_address=f"{LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    )


def _slurm(engine: Engine, security: Any) -> Any:
    """Submit a job for each worker. It listens only on the interface that reaches the scheduler."""
    from dask_jobqueue import SLURMCluster

    slurm, pages = engine.slurm or {}, f"{LOOPBACK}:0"
    host = engine.host or socket.gethostname()
    python = shlex.quote(sys.executable)
    route = shlex.quote(f"from distributed.utils import get_ip; print(get_ip({host!r}))")
    addresses = ["--host", f'"$({python} -c {route})"', "--dashboard-address", pages]
    return SLURMCluster(
        nanny=False,
        cores=1,
        processes=1,
        memory=f"{engine.memory}MB",
        job_mem=f"{engine.memory + 200}M",  # With Dask's own
        queue=slurm["partition"],
        account=slurm["account"],
        walltime=str(slurm["minutes"]),
        job_name="tilewise-worker",
        job_extra_directives=slurm["options"],
        job_script_prologue=[f"export PYTHONPATH={shlex.quote(os.pathsep.join(sys.path))}"],
        python=f"exec {python}",  # Below a shell, SLURM may lose track of it when it is cancelled.
        log_directory=SLURM_LOGS,
        death_timeout=LEASE_SECONDS,
        worker_extra_args=[*addresses, "--no-dashboard", "--memory-limit", "0"],
        protocol="tls://",
        security=security,
        scheduler_options={"host": host, "dashboard": False, "dashboard_address": pages},
        silence_logs=logging.CRITICAL,
    )


def _close(cluster: Any) -> None:
    with suppress(AssertionError):  # Dask's, about a job that sbatch refused
        cluster.close()


def _submit_jobs(cluster: Any, count: int) -> None:
    async def submit() -> None:
        cluster.scale(count)
        await cluster

    try:
        cluster.sync(submit)
    except (RuntimeError, OSError) as error:
        said = " ".join(str(error).rpartition("stderr:")[2].split())
        raise InputError(f"sbatch refused the workers ({said}); check `evaluator.slurm`") from None
    log.info(f"submitted {counted(count, 'worker')} to SLURM; their logs are in {SLURM_LOGS}")

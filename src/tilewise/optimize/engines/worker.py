"""A process that evaluates, and is replaced when an evaluation hangs or kills it.

It shares a process group with a guard, a shell that waits on a pipe from the owner. However the
owner ends, the pipe closes, and the guard kills the group with all that an evaluation started.
"""

import mmap
import os
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, Pipe

from tilewise.optimize.engines.tasks import Assignment, Done, Outcome, Task, carry_out
from tilewise.optimize.problems import prepare
from tilewise.runtime.errors import InputError
from tilewise.runtime.reads.observer import Observer, observed
from tilewise.runtime.threads import ONE_BLAS_THREAD

LEAST_SETUP_SECONDS = 3600
_IDLE = -1

_lifeline, _held_end = os.pipe()


class Worker:
    def __init__(self, assignment: Assignment, *, forked: bool) -> None:
        """Forking is quickest, but not safe for an owner with threads."""
        self.assignment, self.is_ready, self.is_alive = assignment, False, True
        self.deadline = time.monotonic() + max(assignment.timeout, LEAST_SETUP_SECONDS)
        self.guard = subprocess.Popen(
            ["/bin/sh", "-c", "read _; kill -s KILL 0"], stdin=_lifeline, process_group=0
        )
        self.connection, theirs = Pipe()
        with theirs, tempfile.TemporaryFile(buffering=0) as shared:
            shared.write(bytes(8))
            self.current = _shared_number(shared.fileno())  # The evaluation that it is in
            start = _Forked if forked else _spawned
            self.process = start(self.guard.pid, theirs.fileno(), shared.fileno())
        self._send(assignment)

    def give(self, task: Task) -> None:
        self.task = task
        if self.is_ready:
            self.current[0], self.given = _IDLE, time.monotonic()
            self.deadline = self.given + task.patience + self.assignment.timeout
            self._send(task)

    def done(self, has_spoken: bool) -> Done | None:
        """Return the worker's task once that has ended. `has_spoken` says whether `connection` can
        be read.
        """
        if not has_spoken:
            if self.process.poll() is None and time.monotonic() < self.deadline:
                return None
            if not self.connection.poll():
                return self._lost(is_late=self.process.poll() is None)
        try:
            message = self.connection.recv()
        except (EOFError, OSError):
            return self._lost(is_late=False)
        if isinstance(message, InputError):
            raise message
        if self.is_ready:
            return self.task, message
        self.is_ready = True
        self.give(self.task)
        return None

    def stop(self) -> None:
        if self.is_alive:
            self.is_alive = False
            with suppress(ProcessLookupError):
                os.killpg(self.guard.pid, signal.SIGKILL)
            self.process.kill()  # In case it has left the group
            self.guard.wait()

    def close(self) -> int:
        self.stop()
        self.connection.close()
        return self.process.wait()

    def _send(self, message: object) -> None:
        with suppress(OSError):  # `done` will find it dead.
            self.connection.send(message)

    def _lost(self, is_late: bool) -> Done:
        status = self.close()
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        if not self.is_ready:
            why = "its set-up never ended" if is_late else how
            source = self.assignment.problem.setup or self.assignment.problem.source
            raise InputError(f"{source}: a worker could not start ({why}); try it on its own")
        if self.current[0] == _IDLE:
            return self.task, []
        failure = self.assignment.too_slow if is_late else f"its worker died ({how})"
        return self.task, [Outcome(self.current[0], [], failure, time.monotonic() - self.given)]


def serve(channel: int, shared: int) -> None:
    """Evaluate tasks as the worker, until the owner has gone."""
    connection, current = Connection(channel), _shared_number(shared)
    starting = partial(current.__setitem__, 0)
    assignment = connection.recv()
    try:
        if not os.path.isdir(assignment.folder):
            raise InputError(f"a worker cannot see {assignment.folder}; run from a shared folder")
        os.chdir(assignment.folder)
        if assignment.notebook:
            Observer(assignment.notebook).start()
        evaluate = prepare(assignment.problem)
    except InputError as error:
        connection.send(error)
        return
    with suppress(EOFError, ConnectionError), observed():  # The owner has gone.
        connection.send(None)
        while True:
            outcomes = carry_out(connection.recv(), evaluate, assignment, starting)
            starting(_IDLE)
            sys.stdout.flush()  # A worker is only ever ended by a kill.
            connection.send(outcomes)


def _shared_number(file: int) -> memoryview:
    return memoryview(mmap.mmap(file, 8)).cast("q")


def _spawned(group: int, *files: int) -> "subprocess.Popen[bytes]":
    code = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve{files}"
    return subprocess.Popen(
        [sys.executable, "-c", code, *sys.path],
        stdin=subprocess.DEVNULL,
        pass_fds=files,
        process_group=group,
        env=os.environ | ONE_BLAS_THREAD,
    )


class _Forked:
    """It has as much of `Popen` as a worker needs. `multiprocessing` would wait for it at exit."""

    def __init__(self, group: int, *files: int) -> None:
        sys.stdout.flush()
        self.status: int | None = None
        self.pid = os.fork()
        if self.pid:
            return
        try:
            os.setpgid(0, group)
            os.close(_held_end)
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            for number in signal.SIGTERM, signal.SIGALRM:
                signal.signal(number, signal.SIG_DFL)
            serve(*files)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def poll(self, options: int = os.WNOHANG) -> int | None:
        if self.status is None:
            pid, status = os.waitpid(self.pid, options)
            self.status = os.waitstatus_to_exitcode(status) if pid else None
        return self.status

    def wait(self) -> int:
        return self.poll(0) or 0

    def kill(self) -> None:
        if self.poll() is None:
            os.kill(self.pid, signal.SIGKILL)

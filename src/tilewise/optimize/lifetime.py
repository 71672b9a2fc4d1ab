"""A search can last for days, so it must notice when the run that wanted it is gone."""

import atexit
import os
import signal
import sys


def end_with_parent() -> None:
    """Unwind on SIGTERM or when the parent dies, which ends the workers and their SLURM jobs."""
    parent = os.getppid()

    def check(number: int, _: object) -> None:
        if number == signal.SIGTERM or os.getppid() != parent:
            signal.setitimer(signal.ITIMER_REAL, 0)
            sys.exit(128 + signal.SIGTERM)

    signal.signal(signal.SIGTERM, check)
    signal.signal(signal.SIGALRM, check)  # Not a thread, since workers are forked
    signal.setitimer(signal.ITIMER_REAL, 0.5, 0.5)
    atexit.register(signal.setitimer, signal.ITIMER_REAL, 0)  # It would outlast its handler.

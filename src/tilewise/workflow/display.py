"""A run's progress: one bar on a terminal, and ever rarer plain lines in a log."""

import os
import sys
import time
from typing import Protocol

_FIRST_LINE_SECONDS, _RAREST_LINE_SECONDS = 5, 3600


class Display(Protocol):
    def show(self, done: int, total: int, activity: str) -> None:
        """This is called several times a second."""

    def print(self, line: str) -> None:
        """Print a line that stays."""

    def close(self) -> None: ...


def open_display() -> Display:
    return _Bar() if sys.stderr.isatty() and os.environ.get("TERM") != "dumb" else _Lines()


class _Bar:
    def __init__(self) -> None:
        from tqdm import tqdm

        form = "{elapsed} |{bar:16}| {n}/{total} steps  {desc}"
        self._bar = tqdm(total=1, bar_format=form, leave=False, ncols=80, nrows=24, delay=0.1)

    def show(self, done: int, total: int, activity: str) -> None:
        self._bar.n, self._bar.total = done, max(total, 1)
        self._bar.ncols = (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1
        self._bar.set_description_str(activity)

    def print(self, line: str) -> None:
        self._bar.write(line, file=sys.stderr)

    def close(self) -> None:
        self._bar.clear()
        self._bar.close()


class _Lines:
    def __init__(self) -> None:
        self._started, self._due = time.monotonic(), float(_FIRST_LINE_SECONDS)

    def show(self, done: int, total: int, activity: str) -> None:
        if (elapsed := time.monotonic() - self._started) >= self._due:
            self._due = elapsed + min(elapsed, _RAREST_LINE_SECONDS)
            self.print(f"{elapsed:,.0f} s, {done:,} of {total:,} steps done; {activity}")

    def print(self, line: str) -> None:
        print(line, file=sys.stderr, flush=True)

    def close(self) -> None:
        pass

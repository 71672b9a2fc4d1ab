"""When the user's code ran, and which files are its own output, such as a log or a scratch file.

All jobs share this, since a file that one of them writes is in the folder of the others. Times are
those of the file system, whose clock may not be this machine's.
"""

import json
import os
import time
from uuid import uuid4

from tilewise.runtime.atomic import replacing
from tilewise.runtime.reads.states import STORE, State

_FOLDER = STORE / "sittings"
_BEAT_SECONDS = 1
_UNSEEN_NANOSECONDS = 3 * 10**9  # Code that was killed may have run for so long after a beat.


class Sitting:
    """This is one step's running of the user's code."""

    def __init__(self) -> None:
        self._file, self._beaten = _FOLDER.absolute() / uuid4().hex, time.monotonic()
        self.own: set[str] = set()
        self.changed: dict[str, str] = {}  # Stamps of files that may be its own, or edited
        _FOLDER.mkdir(parents=True, exist_ok=True)
        with replacing(self._file) as temporary:
            temporary.touch()
            self._began = temporary.stat().st_mtime_ns + 1
            self._write(temporary, is_over=False)

    def beat(self) -> None:
        if time.monotonic() > self._beaten + _BEAT_SECONDS:
            self._beaten = time.monotonic()
            self._file.touch()

    def save(self, is_over: bool = False) -> None:
        if is_over and not (self.own or self.changed):
            self._file.unlink()
            return
        with replacing(self._file) as temporary:
            self._write(temporary, is_over)

    def _write(self, path: os.PathLike[str], is_over: bool) -> None:
        with open(path, "w") as file:
            json.dump([self._began, is_over, sorted(self.own), self.changed], file)


class Sittings:
    """These are all that have left something behind, or have not ended."""

    def __init__(self) -> None:
        self._spans: list[range] = []
        self.own: set[str] = set()
        self.changed: dict[str, list[str]] = {}
        for file in _FOLDER.glob("[!.]*"):
            try:
                (began, is_over, own, changed), status = json.loads(file.read_text()), file.stat()
            except FileNotFoundError:  # It has just ended.
                continue
            ended = status.st_mtime_ns + (0 if is_over else _UNSEEN_NANOSECONDS)
            self._spans.append(range(began, ended + 1))
            self.own.update(own)
            for path, stamp in changed.items():
                self.changed.setdefault(path, []).append(stamp)

    def saw(self, state: State) -> bool:
        """Tell whether a file came to be in this state while the user's code was running."""
        return any(moment in span for moment in state.times for span in self._spans)

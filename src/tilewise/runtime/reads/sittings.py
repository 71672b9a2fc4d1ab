"""When the user's code ran, and which files are its own output, such as a log or a scratch file.

All jobs share this, since a file that one of them writes is in the folder of the others. Times are
those of the file system, whose clock may not be this machine's.
"""

import json
import time
from uuid import uuid4

from tilewise.runtime.atomic import replacing
from tilewise.runtime.reads.states import ABSENT, STORE, State

_FOLDER = STORE / "sittings"
_BEAT_SECONDS = 1
_UNSEEN_NANOSECONDS = 3 * 10**9  # Code that was killed may have run for so long after a beat.


class Sitting:
    """This is one step's running of the user's code. Its opening is the first call of that code."""

    def __init__(self) -> None:
        self._file, self._beaten = _FOLDER.absolute() / uuid4().hex, time.monotonic()
        self.own: set[str] = set()
        self.changed: dict[str, str] = {}  # Stamps of files that may be its own, or edited
        self._began, self._opened = self._now() + 1, 0
        self.save()

    def beat(self) -> None:
        if time.monotonic() > self._beaten + _BEAT_SECONDS:
            self._beaten = time.monotonic()
            self._file.touch()

    def end_opening(self) -> None:
        self._opened = self._opened or self._now()
        self.save()

    def save(self, is_over: bool = False) -> None:
        if is_over and not (self.own or self.changed):
            self._file.unlink()
            return
        content = [self._began, self._opened, is_over, sorted(self.own), self.changed]
        with replacing(self._file) as temporary:
            temporary.write_text(json.dumps(content))

    def _now(self) -> int:
        _FOLDER.mkdir(parents=True, exist_ok=True)
        (clock := self._file.with_name(f".{self._file.name}")).touch()
        now = clock.stat().st_mtime_ns
        clock.unlink()
        return now


class Sittings:
    """These are all that have left something behind, or have not ended."""

    def __init__(self) -> None:
        self._spans: list[range] = []
        self._openings: list[range] = []
        self._changed: dict[str, list[str]] = {}
        self.own: set[str] = set()
        for file in _FOLDER.glob("[!.]*"):
            try:
                content, saved = json.loads(file.read_text()), file.stat().st_mtime_ns
            except FileNotFoundError:  # It has just ended.
                continue
            began, opened, is_over, own, changed = content
            ended = saved + (0 if is_over else _UNSEEN_NANOSECONDS)
            self._spans.append(range(began, ended + 1))
            self._openings.append(range(began, (opened or ended) + 1))
            self.own.update(own)
            for path, stamp in changed.items():
                self._changed.setdefault(path, []).append(stamp)

    def saw(self, state: State) -> bool:
        """Tell whether a file came to be in this state while the user's code was running."""
        return _is_within(state, self._spans)

    def show_as_output(self, path: str, first: State, now: State) -> bool:
        """Tell whether a file that changed under a program was written by it, and not edited.

        It was if it is new, or if it has also changed at once when the program was started, as a
        log does. Any other change may be the user's, and so leaves the result out of date.
        """
        earlier = [first, *map(State, self._changed.get(path, []))]
        at_once = (state for state in earlier if _is_within(state, self._openings))
        return first.stamp == ABSENT or any(state.stamp != now.stamp for state in at_once)


def _is_within(state: State, spans: list[range]) -> bool:
    return any(moment in span for moment in state.times for span in spans)

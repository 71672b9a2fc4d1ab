"""Whether the files that a job was made from are still the same.

Those that the config names enter a recipe by their stamps. Those that the user's code reads are
known only once it has run, so they enter as a revision, which goes up when one has changed.
"""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice, pairwise
from pathlib import Path
from stat import S_ISFIFO

from tilewise.runtime import fingerprint
from tilewise.runtime.atomic import replacing
from tilewise.runtime.errors import some
from tilewise.runtime.reads.notes import MOST_FILES
from tilewise.runtime.reads.places import shortened
from tilewise.runtime.reads.record import Change, Record, Use, note_bystanders
from tilewise.runtime.reads.states import STORE, State, checksum

_MOST_CHANGES = 50  # That are looked for, once it is clear that the job runs again
_IF_NEEDLESS = " (`watch` narrows what counts)"


@cache
def found_state(path: str) -> State:
    """Return a file's state as the run found it, lest a later change pass for what was read."""
    return State.of(path)


@cache
def stamp_of(path: str) -> str:
    """Return a file's size and time, and its checksum if an edit has kept both.

    Such an edit shows in the time of the file's status, but so does a copy or a new permission.
    """
    now = found_state(path).stamp
    plain = ":".join(now.split(":")[:2])
    entry = STORE / "stamps" / fingerprint.of_text(f"{path} {plain}")
    if not entry.exists():
        with replacing(entry) as temporary:
            temporary.write_text(now)
    if (first := entry.read_text()) == now:
        return plain
    content = checksum(path, now) or now
    return plain if content == checksum(path, first) else f"{plain}:{content}"


@dataclass(frozen=True)
class Revision:
    folder: Path  # For the records of its steps
    cause: str


def revision_of(code: Path, besides: Callable[[str], bool]) -> Revision:
    """Return the last revision that a step has finished in, or the next if it is out of date.

    Nothing is settled until a step finishes, so undoing a change before that undoes the rerun.
    `code` names the job and its code, and a program is not taken to read a file that is `besides`.
    """
    revisions = STORE / "reads" / code
    number = max((int(path.parent.name) for path in revisions.glob("*/*.json")), default=0)
    for earlier in range(number):
        shutil.rmtree(revisions / str(earlier), ignore_errors=True)
    changes = _changes(revisions / str(number), besides)
    if causes := [*islice(changes, _MOST_CHANGES)]:
        number += 1
        with replacing(revisions / str(number) / "cause") as temporary:
            text = some([*dict.fromkeys(map(str, causes))], limit=3)
            text += _IF_NEEDLESS * all(change.use == Use.NEARBY for change in causes)
            temporary.write_text(text, "utf-8", "backslashreplace")
    cause = revisions / str(number) / "cause"
    return Revision(cause.parent, cause.read_text("utf-8") if cause.exists() else "")


def set_apart(config_files: list[str]) -> None:
    """Keep this run's config, its report and the file that takes its output from counting as files
    that a program may read."""
    found = [*config_files, *(path for flag, path in pairwise(sys.argv) if flag == "--report")]
    for stream in 1, 2:
        with suppress(OSError):
            status = os.fstat(stream)
            found += [e.name for e in os.scandir() if e.inode() == status.st_ino]
            found += _written_by_tee() if S_ISFIFO(status.st_mode) else []
    note_bystanders(path for path in map(as_recorded, found) if not path.startswith(".run-"))


def as_recorded(path: str) -> str:
    return shortened(os.path.abspath(path), os.getcwd())


def _written_by_tee() -> Iterator[str]:
    import psutil

    for process in psutil.Process(os.getppid()).children():
        with suppress(psutil.Error):
            if process.name() == "tee":
                yield from (word for word in process.cmdline()[1:] if word[:1] != "-")


def _changes(folder: Path, besides: Callable[[str], bool]) -> Iterator[Change]:
    for record in map(Record.load, sorted(folder.glob("*.json"))):
        yield from record.changes(besides)
        for tree in record.crowded:
            fault = f"has more than {MOST_FILES:,} files to watch"
            yield Change(os.path.abspath(tree), fault, Use.NEARBY)

"""Whether the files that a job was made from are still the same.

Those that the config names enter a recipe by their stamps. Those that the user's code reads are
known only once it has run, so they enter as a revision, which goes up when one has changed.
"""

import os
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice, pairwise
from pathlib import Path

from tilewise.runtime import fingerprint
from tilewise.runtime.atomic import replacing
from tilewise.runtime.errors import some
from tilewise.runtime.reads.notes import MOST_FILES
from tilewise.runtime.reads.places import is_within
from tilewise.runtime.reads.record import Record, note_bystanders
from tilewise.runtime.reads.states import STORE, State, checksum

_MOST_CHANGES = 50  # That are looked for, once it is clear that the job runs again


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


def revision_of(code: Path, inputs: Collection[str]) -> Revision:
    """Return the last revision that a step has finished in, or the next if it is out of date.

    Nothing is settled until a step finishes, so undoing a change before that undoes the rerun.
    `code` names the job and its code, and the job's `inputs` have recipes of their own.
    """
    revisions = STORE / "reads" / code
    number = max((int(path.parent.name) for path in revisions.glob("*/*.json")), default=0)
    for earlier in range(number):
        shutil.rmtree(revisions / str(earlier), ignore_errors=True)
    changes = _changes(revisions / str(number), {*map(_as_recorded, inputs)})
    if causes := [*dict.fromkeys(islice(changes, _MOST_CHANGES))]:
        number += 1
        with replacing(revisions / str(number) / "cause") as temporary:
            temporary.write_text(some(causes, limit=3), "utf-8", "backslashreplace")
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
    note_bystanders(path for path in map(_as_recorded, found) if not path.startswith(".run-"))


def _changes(folder: Path, besides: set[str]) -> Iterator[str]:
    for record in map(Record.load, sorted(folder.glob("*.json"))):
        yield from map(str, record.changes(besides))
        for tree in record.crowded:
            yield (
                f"{os.path.abspath(tree)} has more than {MOST_FILES:,} files to watch "
                "(list those that matter under `watch`)"
            )


def _as_recorded(path: str) -> str:
    path = os.path.abspath(path)
    return os.path.relpath(path) if is_within(path, os.getcwd()) else path

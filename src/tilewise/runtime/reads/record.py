"""A record of what the user's code read, and what has changed since.

Paths in the working folder are relative to it, so that the folder can be moved.
"""

import glob
import json
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple, Self

from tilewise.runtime.atomic import replacing
from tilewise.runtime.reads import places
from tilewise.runtime.reads.sittings import Sittings
from tilewise.runtime.reads.states import ABSENT, NO_FILE, STORE, State

_BYSTANDERS = STORE / "bystanders.json"


class Use(IntEnum):
    """This is how a file came into a record, from the weakest evidence to the strongest."""

    NEARBY = 0  # It is in a folder that a program may read.
    SOUGHT = 1  # The code asked whether it is there, or for its size.
    NAMED = 2  # A command or a script names it.
    READ = 3


class Change(NamedTuple):
    path: str
    what: str
    use: int

    def __str__(self) -> str:
        return f"{self.path} {self.what}"


@dataclass
class Record:
    files: dict[str, tuple[int, State]] = field(default_factory=dict)  # Each with its `Use`
    listings: dict[str, list[str]] = field(default_factory=dict)
    patterns: list[str] = field(default_factory=list)  # That a command or a script has
    # The folders whose every file may be read, each with the folders that were in it
    trees: dict[str, list[str]] = field(default_factory=dict)
    crowded: list[str] = field(default_factory=list)  # Such folders with too many files to watch
    own: list[str] = field(default_factory=list)  # Those of `files` that the code itself writes

    @classmethod
    def load(cls, path: Path) -> Self:
        content = json.loads(path.read_text())
        files = {name: (use, State(*state)) for name, (use, state) in content["files"].items()}
        return cls(**content | {"files": files})

    def as_json(self) -> str:
        return json.dumps(vars(self), sort_keys=True)

    def inputs(self) -> dict[str, State]:
        """Return the user's files that were read or named, without installed packages."""
        return {
            path: state
            for path, (use, state) in self.files.items()
            if use >= Use.NAMED and state.is_file
            if path not in self.own and not places.installation(path)
        }

    def by_content(self) -> Self:
        """Leave out the stamps of files that have a checksum, which are particular to a copy."""
        files = {
            path: (use, state._replace(stamp=f"{state.size}:") if state.sha256 else state)
            for path, (use, state) in self.files.items()
        }
        return replace(self, files=files)

    def changes(self, besides: Callable[[str], bool] = lambda _: False) -> Iterator[Change]:
        """Yield what has changed, other than by the code itself, with the surest cause first.

        A file that `besides` accepts counts only if it was read or named.
        """
        sittings, bystanders = Sittings(), _bystanders()

        def is_aside(path: str) -> bool:
            return path in bystanders or places.is_picture(path) or besides(path)

        for path, (use, state) in sorted(self.files.items(), key=lambda item: -item[1][0]):
            if state.still_holds(path) or (use == Use.NEARBY and is_aside(path)):
                continue
            now, installed = State.of(path), places.installation(path)
            is_own = path in self.own or (use < Use.NAMED and path in sittings.own)
            is_own_doing = is_own and (use == Use.SOUGHT or not now.is_file or sittings.saw(now))
            is_ours = use == Use.SOUGHT and path in bystanders
            if not (is_own_doing or is_ours or (installed and not os.path.isdir(installed))):
                yield Change(path, _what(state.stamp, now.stamp), use)
        for path in self.gone_from_listings():
            if path not in bystanders and path not in sittings.own:
                yield Change(path, "is gone", Use.NAMED)
        for path in self.matching_newcomers():
            if path not in bystanders and not _is_left_by(sittings, path):
                yield Change(path, "is new", Use.NAMED)
        for path in self.nearby_newcomers():
            # A program did without it, nothing names it, and it is in no folder that was there.
            is_incidental = not os.path.isabs(path) and Path(path).parts[0] not in self._tops()
            if not (is_incidental or is_aside(path) or _is_left_by(sittings, path)):
                yield Change(path, "is new", Use.NEARBY)

    def matching_newcomers(self) -> Iterator[str]:
        for folder, names in self.listings.items():
            yield from _joined(folder, {*listing(folder)} - {*names})
        for pattern in self.patterns:
            yield from (path for path in matches(pattern) if path not in self.files)

    def nearby_newcomers(self) -> Iterator[str]:
        for tree in self.trees:
            yield from (path for path in places.files_below(tree) if path not in self.files)

    def gone_from_listings(self) -> Iterator[str]:
        for folder, names in self.listings.items():
            yield from _joined(folder, {*names} - {*listing(folder)})

    def _tops(self) -> set[str]:
        return {*self.trees.get(os.curdir, []), *(tree.partition(os.sep)[0] for tree in self.trees)}


def matches(pattern: str) -> list[str]:
    return sorted(filter(os.path.isfile, glob.glob(pattern)))


def listing(folder: str) -> list[str]:
    names = os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []
    names = [name for name in names if name[0] != "." and name != "__pycache__"]
    return sorted(name for name in names if not _is_results(os.path.join(folder, name)))


def note_bystanders(paths: Iterable[str]) -> None:
    """Remember files that are tilewise's business, such as configs, and so not a program's."""
    if (known := _bystanders()) != (wanted := known | {*paths}):
        with replacing(_BYSTANDERS) as temporary:
            temporary.write_text(json.dumps(sorted(wanted)))


def _bystanders() -> set[str]:
    return {*json.loads(_BYSTANDERS.read_text())} if _BYSTANDERS.exists() else set()


def _is_results(path: str) -> bool:
    return path.endswith(("results", "logs")) and places.is_machinery(path)


def _is_left_by(sittings: Sittings, path: str) -> bool:
    state = State.of(path)
    return path in sittings.own if state.stamp == NO_FILE else sittings.saw(state)


def _joined(folder: str, names: set[str]) -> list[str]:
    return [os.path.normpath(os.path.join(folder, name)) for name in sorted(names)]


def _what(before: str, now: str) -> str:
    return "is gone" if now == ABSENT else "is new" if before == ABSENT else "changed"

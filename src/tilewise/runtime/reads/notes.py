"""The notes in which each process says what the user's code uses, as soon as it does.

They are lines of JSON in a file for each process, so that they outlast a kill.
"""

import json
import os
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import uuid4

from tilewise.runtime import fingerprint
from tilewise.runtime.reads import places
from tilewise.runtime.reads.record import Record, Use, listing, matches
from tilewise.runtime.reads.sittings import Sittings
from tilewise.runtime.reads.states import NO_FILE, SMALL_BYTES, State

MOST_FILES = 100_000  # In a folder that is watched whole
_MOST_HASHED_BYTES = 30_000_000  # Of such a folder. Its other files are known by their stamps.


@dataclass(frozen=True)
class Notebook:
    """It tells a process where to put its notes. All its paths are absolute."""

    folder: str
    home: str  # The working folder
    results: str  # The job's own, which no script is taken to read
    reach: tuple[str, ...]  # The files and folders that any unobserved program may read
    is_reach_given: bool  # If the config gives them, no folder is added.


class Notes:
    def __init__(self, notebook: Notebook) -> None:
        self._folder, self._home, self._noted = notebook.folder, notebook.home, set[Any]()
        name = os.path.join(self._folder, uuid4().hex)
        self._file = open(f"{name}.notes", "ab", buffering=0)  # noqa: SIM115
        self.of_children = Path(f"{name}.children")
        self.of_children.touch()

    def use(self, path: str, use: Use) -> None:
        if self._is_news(path, use):
            state = State.of(path, SMALL_BYTES)
            if state.stamp != NO_FILE:
                self._write([["file", self._short(path), use, state]])

    def pattern(self, pattern: str) -> None:
        if self._is_news(pattern, "pattern"):
            self._write([["pattern", self._short(pattern)]])
            for path in matches(pattern):
                self.use(path, Use.SOUGHT)

    def wrote(self, path: str) -> None:
        if self._is_news(path, "wrote"):
            self._write([["wrote", self._short(path)]])

    def listed(self, folder: str) -> None:
        if self._is_news(folder, "listed") and not places.installation(folder):
            self._write([["listed", self._short(folder), listing(folder)]])

    def tree(self, folder: str) -> None:
        """Note every file below a folder. Only the first process to get there does."""
        if not self._is_news(folder, "tree"):
            return
        try:
            os.mkdir(os.path.join(self._folder, fingerprint.of_text(folder)))
        except FileExistsError:
            return
        paths = [*islice(places.files_below(folder), MOST_FILES + 1)]
        if len(paths) > MOST_FILES:
            self._write([["crowded", self._short(folder)]])
            return
        lines, allowance = list[list[Any]](), _MOST_HASHED_BYTES
        for path in paths:
            state = State.of(path, min(allowance, SMALL_BYTES))
            allowance -= max(state.size, 4096) if state.sha256 else 0
            lines.append(["file", self._short(path), Use.NEARBY, state])
        self._write([["tree", self._short(folder), listing(folder)], *lines])

    def close(self) -> None:
        self._file.close()

    def _is_news(self, path: str, kind: object) -> bool:
        is_news = (path, kind) not in self._noted
        self._noted.add((path, kind))
        return is_news and places.counts(path, self._home)

    def _short(self, path: str) -> str:
        return places.shortened(path, self._home)

    def _write(self, lines: list[list[Any]]) -> None:
        rest = "".join(f"{json.dumps(line)}\n" for line in lines).encode()
        while rest:
            rest = rest[self._file.write(rest) :]


def gather(folder: Path, sittings: Sittings) -> tuple[Record, set[str]]:
    """Return the record in which each file is as it was first seen, and the files written."""
    record, written = Record(), set[str]()
    for file in sorted(folder.glob("*.notes")):
        for line in _whole_lines(file):
            _take(json.loads(line), record, written)
    for line in {line for file in folder.glob("*.children") for line in _whole_lines(file)}:
        _take(_of_child(*line.split("\t", 2)), record, written)
    # What the code made and removed again was its scratch, and so is what it left as temporary.
    for path, (_, state) in [*record.files.items()]:
        is_made = path in written or sittings.saw(state)
        if is_made and (places.is_scratch(path) or not os.path.exists(path)):
            del record.files[path]
    gone = {path for path in record.listings if path in written and not os.path.exists(path)}
    record.listings = {path: record.listings[path] for path in record.listings.keys() - gone}
    record.patterns = sorted({*record.patterns})
    return record, written


def _whole_lines(file: Path) -> list[str]:
    """A kill may have torn the last."""
    return os.fsdecode(file.read_bytes()).split("\n")[:-1]


def _of_child(stamp: str, kind: str, path: str) -> list[Any]:
    """Turn a line from `children/sitecustomize.py` into a note."""
    if not places.counts(path, home := os.getcwd()):
        return []
    path = places.shortened(path, home)
    if kind == "listed":
        return [] if places.installation(path) else [kind, path, listing(path)]
    return ["file", path, Use.READ, [stamp]] if kind == "read" else [kind, path]


def _take(note: list[Any], record: Record, written: set[str]) -> None:
    match note:
        case ["file", path, use, fields]:
            state = State(*fields)
            earlier_use, earlier = record.files.get(path, (use, state))
            first = min(earlier, state, key=lambda state: (state.times[1:], not state.sha256))
            record.files[path] = max(use, earlier_use), first
        case ["listed", path, names]:
            record.listings[path] = sorted({*names} & {*record.listings.get(path, names)})
        case ["wrote", path]:
            written.add(path)
        case ["pattern", pattern]:
            record.patterns.append(pattern)
        case ["tree", path, names]:
            record.trees[path] = [name for name in names if os.path.isdir(os.path.join(path, name))]
        case ["crowded", path]:
            record.crowded.append(path)

"""A step's recording of what the user's code reads, from its first note to the record."""

import logging
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self
from uuid import uuid4

from tilewise.runtime import fingerprint
from tilewise.runtime.atomic import replacing
from tilewise.runtime.reads import places
from tilewise.runtime.reads.notes import Notebook, gather
from tilewise.runtime.reads.observer import Observer
from tilewise.runtime.reads.record import Record
from tilewise.runtime.reads.sittings import Sitting, Sittings
from tilewise.runtime.reads.states import NO_FILE, State, checksum

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Watch:
    """This is what a rule tells its step."""

    records: str = ""  # The folder for the step's record, if the job runs code of the user's
    results: str = "results"  # The job's own folder there
    paths: list[str] = field(default_factory=list)  # The config's `watch`


class Recording:
    """The notes in `folder` may be those of an earlier sitting, with which this one goes on."""

    def __init__(self, watch: Watch, folder: Path) -> None:
        self._watch, self._folder = watch, folder
        reach = map(os.path.abspath, watch.paths or [os.curdir, *_module_folders()])
        notes, results = os.path.abspath(folder), os.path.abspath(watch.results)
        self.notebook = Notebook(notes, os.getcwd(), results, (*reach,), bool(watch.paths))

    def __enter__(self) -> Self:
        self._folder.mkdir(parents=True, exist_ok=True)
        self.sitting = Sitting()
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure:
            self.look()
        self.sitting.save(is_over=True)

    def look(self) -> Record:
        """Gather the notes, and remember which files are the code's own output."""
        self.sitting.save()
        record, own, changed = self._gathered()
        self.sitting.own |= {*filter(os.path.exists, own)}
        self.sitting.changed = changed | self.sitting.changed
        self.sitting.end_opening()
        return replace(record, own=sorted(self.sitting.own & record.files.keys()))

    def earlier(self) -> Record:
        """Return the record of the sittings so far, before this one begins."""
        record, own, _ = self._gathered()
        return replace(record, own=sorted(own & record.files.keys()))

    def finish(self) -> Record:
        """Store the record, with a checksum of every input that is still as it was read."""
        record = self.look()
        for path, state in record.inputs().items():
            state = state._replace(sha256=state.sha256 or checksum(path, state.stamp))
            record.files[path] = record.files[path][0], state
            if not state.still_holds(path):
                log.warning(changed_meanwhile(path))
        # It is named by its content, since the steps of one job mostly read the same.
        content = record.as_json()
        with replacing(Path(self._watch.records, f"{fingerprint.of_text(content)}.json")) as file:
            file.write_text(content)
        return record

    def _gathered(self) -> tuple[Record, set[str], dict[str, str]]:
        """Return the record, the files that the code wrote, and the stamps of those that it may
        have written out of sight."""
        record, own = gather(self._folder, sittings := Sittings())
        if not (record.trees or record.crowded or self._watch.paths):
            return record, own, {}
        newcomers, changed = [*record.matching_newcomers(), *record.nearby_newcomers()], {}
        own |= {path for path in newcomers if sittings.saw(State.of(path))}
        for path, (_, first) in record.files.items():
            if (now := State.of(path)).stamp == NO_FILE:  # A folder that a program made
                own.add(path)
            elif sittings.saw(now) and now.stamp != first.stamp:
                if sittings.show_as_output(path, first, now):
                    own.add(path)
                else:
                    changed[path] = now.stamp
        return record, own, changed


@contextmanager
def recorded(watch: Watch) -> Iterator[None]:
    """Record what the user's code reads in this process."""
    if not watch.records:
        yield
        return
    folder = Path(watch.records, uuid4().hex)
    try:
        with Recording(watch, folder) as recording:
            (observer := Observer(recording.notebook)).start()
            try:
                yield
            finally:
                observer.stop()
            recording.finish()
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def changed_meanwhile(path: str) -> str:
    return f"{path} changed during the run; run again to bring its results up to date"


def _module_folders() -> list[str]:
    """List where a Python program would find the user's modules, as by PYTHONPATH."""
    folders = [folder for folder in map(os.path.abspath, sys.path) if os.path.isdir(folder)]
    return [
        folder
        for folder in folders
        if places.counts(folder, os.getcwd()) and not places.is_within(folder, os.getcwd())
        if not (places.installation(folder) or places.is_common(folder))
        if not os.path.exists(os.path.join(folder, "tilewise", "__init__.py"))
    ]

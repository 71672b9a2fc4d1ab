"""A search's checkpoint: its evaluations so far, and the notes of what they read."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tilewise.optimize.journal import Journal
from tilewise.runtime.errors import counted
from tilewise.runtime.reads.recording import Recording, Watch

log = logging.getLogger(__name__)


@contextmanager
def resuming(path: Path, watch: Watch) -> Iterator[tuple[Journal, Recording | None]]:
    """Open a checkpoint, which is emptied if a file that its evaluations read has changed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b", buffering=0) as file:
        journal = Journal(file)
        if not watch.records:
            yield _announced(journal), None
            return
        has_notes, recording = _notes(path).exists(), Recording(watch, _notes(path))
        change = next(recording.earlier().changes(), None) if journal.known else None
        if change:
            log.info(f"starting afresh, since {change} after the last run stopped")
        if change or not (journal.known and has_notes):
            journal.clear()
            shutil.rmtree(_notes(path), ignore_errors=True)
        with recording:
            yield _announced(journal), recording


def discard(path: Path) -> None:
    path.unlink(missing_ok=True)
    shutil.rmtree(_notes(path), ignore_errors=True)


def _notes(path: Path) -> Path:
    return path.with_suffix(".reads")


def _announced(journal: Journal) -> Journal:
    if journal.known:
        log.info(f"resuming, with {counted(len(journal.known), 'evaluation')} on record")
    return journal

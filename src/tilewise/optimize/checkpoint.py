"""A search's checkpoint: its evaluations so far, and the notes of what they read."""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from uuid import uuid4

from tilewise.optimize.journal import Journal
from tilewise.runtime.errors import counted
from tilewise.runtime.reads.record import Use
from tilewise.runtime.reads.recording import Recording, Watch

log = logging.getLogger(__name__)


@contextmanager
def resuming(stem: Path, watch: Watch) -> Iterator[tuple[Journal, Recording | None]]:
    """Open a checkpoint whose evaluations read no file that has changed since, or else a new one.

    The others stay, since the change may be undone.
    """
    stem.parent.mkdir(parents=True, exist_ok=True)
    changes = {path: _change(path, watch) for path in _checkpoints(stem)}
    fresh = stem.with_name(f"{stem.name}-{uuid4().hex[:8]}")
    path = next((path for path in changes if not changes[path]), fresh)
    if changes and path == fresh:
        log.warning(f"starting afresh, since {[*changes.values()][-1]} after the last run stopped")
    with path.open("a+b", buffering=0) as file:
        journal = Journal(file)
        if journal.known:
            log.info(f"resuming, with {counted(len(journal.known), 'evaluation')} on record")
        else:
            shutil.rmtree(_notes(path), ignore_errors=True)
        with Recording(watch, _notes(path)) if watch.records else nullcontext() as recording:
            yield journal, recording


def discard(stem: Path) -> None:
    for path in _checkpoints(stem):
        path.unlink()
        shutil.rmtree(_notes(path), ignore_errors=True)


def _checkpoints(stem: Path) -> list[Path]:
    return sorted(filter(Path.is_file, stem.parent.glob(f"{stem.name}-*")), key=os.path.getmtime)


def _change(path: Path, watch: Watch) -> str:
    """A file that was only looked for, and is gone, is taken for a flag that stopped the run."""
    if not (watch.records and path.stat().st_size):
        return ""
    if not _notes(path).exists():
        return "the record of what it read was lost"
    changes = Recording(watch, _notes(path)).earlier().changes()
    return next((str(c) for c in changes if (c.use, c.what) != (Use.SOUGHT, "is gone")), "")


def _notes(path: Path) -> Path:
    return path.with_suffix(".reads")

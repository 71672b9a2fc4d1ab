"""What the `tilewise` command prints in place of Snakemake's output.

Jobs write only to their logs. The terminal follows the logs of those that are running, so it hears
from a job on a cluster as it does from one here.
"""

import logging
import os
import signal
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tilewise.runtime.errors import PREFIX, clipped
from tilewise.runtime.logs import Message, read_messages
from tilewise.runtime.progress import PROGRESS
from tilewise.workflow.display import Display, open_display
from tilewise.workflow.failures import Explanations
from tilewise.workflow.folders import SECTIONS
from tilewise.workflow.internals import Event, Kind, Snakemake
from tilewise.workflow.summary import FinishedJob, finished_jobs

INTERRUPTED = f"{PREFIX}interrupted; run it again to go on from here"

_TICK_SECONDS = 0.2
_PATIENCE_SECONDS = 30  # In a shorter run, the jobs' notes wait for the summary.
_MOST_LIVE_NOTES, _MOST_LAST_NOTES = 10, 4  # For each job


@dataclass
class _Step:
    activity: str
    log: Path
    read_to: int = 0
    progress: str = ""


class Terminal:
    """With `verbose`, Snakemake and the jobs print as usual. With `quiet`, only errors show."""

    def __init__(self, *, verbose: bool, quiet: bool) -> None:
        self._verbose, self._quiet = verbose, quiet
        self._snakemake: Snakemake | None = None
        self._begun: float | None = None
        self._lock, self._ended = threading.Lock(), threading.Event()
        self._ticker = threading.Thread(target=self._tick, daemon=True)
        self._running: dict[int | None, _Step] = {}
        self._done, self._total, self._activity = 0, 0, "planning"
        self._notes: dict[Path, dict[Message, bool]] = defaultdict(dict)  # And if each was told
        self._explanations, self._failed = Explanations(), dict[int | None, _Step]()
        self._errors, self._notices, self._interrupted = list[str](), list[str](), False
        self._openings = list[str]()  # That are not printed yet

    def attach(self, snakemake: Snakemake) -> None:
        self._snakemake = snakemake
        snakemake.watch(self._take)

    def close(self, succeeded: bool | None) -> None:
        """Print the summary of each job that is complete, and then why the others are not.

        A run that was cut short has neither succeeded nor failed, and gets no summary.
        """
        self._ended.set()
        if self._ticker.is_alive():
            self._ticker.join()
        if succeeded is None or self._begun is None:  # Snakemake may have been asked for a list.
            return
        if not self._quiet:
            for line in self._summary(succeeded):
                print(line, flush=True)
        if not (succeeded or self._verbose):
            for line in self._reasons():
                print(line, file=sys.stderr)

    def results(self) -> list[Path]:
        """List the current results of the run's finished jobs."""
        jobs = finished_jobs(self._snakemake) if self._snakemake and self._begun else []
        return sorted(path for job in jobs for path in job.files())

    def _take(self, event: Event) -> bool:
        """Note one of Snakemake's messages, and tell whether Snakemake should print it."""
        if event.kind is Kind.BEGUN:
            self._begun = time.monotonic()
            if not (self._verbose or self._quiet):
                self._ticker.start()
        if self._begun is None or self._verbose:
            return True
        self._explanations.take(event)
        with self._lock:
            self._note(event)
        return False

    def _note(self, event: Event) -> None:
        match event.kind:
            case Kind.STARTED:
                assert self._snakemake
                for job, log in event.logs.items():
                    self._running[job] = _Step(event.text, self._snakemake.folder / log)
                    self._failed.pop(job, None)
            case Kind.FINISHED if event.job in self._running:
                self._follow(self._running.pop(event.job))
            case Kind.FAILED:
                self._failed |= {j: self._running.pop(j) for j in event.logs if j in self._running}
            case Kind.COUNTED:
                self._done, self._total = event.done, event.total
            case Kind.INTERRUPTED:
                self._interrupted = True
                signal.signal(signal.SIGINT, signal.SIG_DFL)  # A second one ends the run at once.
            case Kind.OPENING:
                self._openings.append(event.text)
            case Kind.NOTICE:
                self._notices.append(event.text)
            case Kind.ERROR:
                self._errors.append(event.text)
            case Kind.OTHER if "conda environment" in event.text:  # Building one takes minutes.
                self._activity = event.text.splitlines()[0]

    def _follow(self, step: _Step) -> None:
        messages, step.read_to = read_messages(step.log, step.read_to)
        for message in messages:
            if message.level == PROGRESS:
                step.progress = message.text
            elif message.level < logging.ERROR:
                assert self._snakemake
                owner = Path(*step.log.relative_to(self._snakemake.folder).parts[1:3])
                self._notes[owner].setdefault(message._replace(text=clipped(message.text)), False)

    def _tick(self) -> None:
        display = open_display()
        while not self._ended.wait(_TICK_SECONDS):
            with self._lock:
                self._tell_openings(display)
                steps = [*self._running.values()]
                for step in steps:
                    self._follow(step)
                if time.monotonic() - (self._begun or 0) > _PATIENCE_SECONDS:
                    self._tell_notes(display)
            if steps:
                step = max(steps, key=lambda step: bool(step.progress))
                self._activity = step.activity + (step.progress and f" ({step.progress})")
            display.show(self._done, self._total, self._activity)
        self._tell_openings(display)
        display.close()

    def _tell_openings(self, display: Display) -> None:
        while self._openings:
            display.print(self._openings.pop(0))

    def _tell_notes(self, display: Display) -> None:
        for owner, notes in self._notes.items():
            label = f"{owner.name}: " if owner.parts[0] in SECTIONS else ""
            for message, is_told in [*notes.items()][:_MOST_LIVE_NOTES]:
                if not is_told:
                    display.print(label + _wording(message))
                    notes[message] = True

    def _summary(self, succeeded: bool) -> Iterator[str]:
        assert self._snakemake
        if succeeded and not (self._total or self._verbose):
            yield "Nothing to do: the results are up to date."
        told = {note.text for notes in self._notes.values() for note in notes if notes[note]}
        for job in finished_jobs(self._snakemake) if succeeded or self._failed else []:
            yield from self._job_summary(job, told)
        yield from self._notices

    def _job_summary(self, job: FinishedJob, told: set[str]) -> list[str]:
        owner = Path(*job.folder.parts[-2:])
        said = {*told, *job.lines("input.txt"), *job.lines("findings.txt")}
        news = [note for note in self._notes[owner] if note.text not in said]
        notes = [*map(_wording, sorted(news, key=lambda note: -note.level))]
        if len(notes) > _MOST_LAST_NOTES:
            more = len(notes) - _MOST_LAST_NOTES + 1
            notes[-more:] = [f"({more:,} more messages are under {Path('logs', owner)})"]
        return job.summary(told, notes)

    def _reasons(self) -> list[str]:
        if self._interrupted:
            return [INTERRUPTED]
        if lines := self._explanations.lines():
            return lines
        for step in self._failed.values():
            return [
                f"{PREFIX}{step.activity} ended without saying why, as when it is killed for lack "
                f"of memory; see {os.path.relpath(step.log)} and .snakemake/log"
            ]
        reason = " ".join("".join(self._errors[:1]).split())
        if "LockException" in reason:
            return [
                f"{PREFIX}another run has locked this folder; if that run is dead, add --unlock"
            ]
        if "MissingRuleException" in reason:
            reason = reason.partition("No rule to produce ")[2].partition(" (if you use")[0]
            return [f"{PREFIX}no job makes {reason}; the manual lists each section's results"]
        return [f"{PREFIX}{clipped(reason, 400)}; see .snakemake/log, or add --verbose"]


def _wording(message: Message) -> str:
    return f"warning: {message.text}" if message.level > logging.INFO else message.text

"""What the plans of the four sections have in common."""

import json
import os
import pickle
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from math import ceil
from pathlib import Path
from typing import Any, ClassVar, NoReturn, TypeVar

from tilewise.runtime import fingerprint
from tilewise.runtime.errors import PREFIX, some
from tilewise.runtime.reads.states import STORE
from tilewise.workflow.freshness import Revision, as_recorded, revision_of, set_apart
from tilewise.workflow.internals import Inputs, Snakemake, Wildcards
from tilewise.workflow.recipes import Recipe, of_reads
from tilewise.workflow.resources import Resources

Value = TypeVar("Value")
Job = dict[str, Any]  # As the config gives it, checked and with its defaults

_PART_BYTES = 1 << 30  # A second of parsing: less is not worth a job.


class Section(ABC):
    """A section's plan answers its rules' questions, each about the wildcards of one job."""

    key: ClassVar[str]  # The section's name in a config

    def __init__(self, snakemake: Snakemake, jobs: dict[str, Job], source: str) -> None:
        self.snakemake, self.resources = snakemake, Resources(snakemake)
        self.jobs, self.source = jobs, source  # `source` names the config in messages.

    @abstractmethod
    def results(self, name: str) -> list[str]:
        """List the results that a job makes by default."""

    @abstractmethod
    def files(self, name: str) -> Sequence[str | None]:
        """List the user's files that a job reads."""

    @abstractmethod
    def report_recipe(self, wildcards: Wildcards) -> Recipe:
        """Return the recipe of a job's report, which includes those of the steps before it."""

    def users_code(self, name: str) -> object:
        """Return the settings that say which code of the user's a job runs, if it runs any."""
        return None

    def awaited(self, name: str) -> list[str]:
        """List the files that stand for results which a job makes by default only for some data."""
        return []

    def known_extras(self, name: str) -> list[str]:
        """List those results themselves, where an earlier run has shown that they are due."""
        return []

    def record_recipe(self, wildcards: Wildcards) -> Recipe:
        """Return the recipe of all that a job makes by default."""
        return self.report_recipe(wildcards)

    def job(self, wildcards: Wildcards) -> Job:
        return self.named(self.jobs, wildcards.name, "job")

    @cached_property
    def revisions(self) -> dict[str, Revision]:
        """Return the revision of what each job's code has read, for the jobs that have any."""
        if not (names := [*filter(self.users_code, self.jobs)]):
            return {}

        def find() -> dict[str, Revision]:
            set_apart(self.snakemake.config_files)
            return {name: self._revision(name) for name in names}

        return frozen(self.snakemake, f"READS_{self.key}", find)

    def reads_recipe(self, wildcards: Wildcards) -> Recipe:
        return of_reads(revision) if (revision := self.revisions.get(wildcards.name)) else {}

    def watch(self, wildcards: Wildcards, input: Inputs) -> str:
        """Tell a step where to record what the user's code reads."""
        revision, paths = self.revisions.get(wildcards.name), self.job(wildcards).get("watch", [])
        if not revision:
            return "{}"
        results = os.path.join("results", self.key, wildcards.name)
        return json.dumps({"records": str(revision.folder), "results": results, "paths": paths})

    def setting(self, key: str) -> Callable[[Wildcards], Any]:
        return lambda wildcards: self.job(wildcards)[key]

    def named(self, choices: Mapping[str, Value], name: str, noun: str) -> Value:
        """Look up a name that comes from a target on the command line."""
        if name not in choices:
            stop(f"{self.source} has no {noun} {name!r} there; use one of: {some([*choices])}")
        return choices[name]

    def _revision(self, name: str) -> Revision:
        code = fingerprint.of_text(json.dumps([self.users_code(name), self.jobs[name]["watch"]]))
        inputs = {as_recorded(path) for path in self.files(name) if path}  # These have recipes.
        return revision_of(
            Path(self.key, name, code),
            lambda path: path in inputs or self.snakemake.follows_results(Path(path)),
        )


def stop(reason: object) -> NoReturn:
    """End the run with one line. Snakemake would put a traceback around any other exception."""
    sys.exit(f"{PREFIX}{reason}")


def frozen(snakemake: Snakemake, name: str, compute: Callable[[], Value]) -> Value:
    """Return what `compute` gave at the start of the run.

    Each job on a cluster parses the workflow again, by which time the config may have been edited,
    so it takes the value from a file of the run's.
    """
    variable, folder = f"TILEWISE_{name}_{snakemake.module_name}", STORE
    if not snakemake.is_main_process and variable in os.environ:
        return pickle.loads((folder / os.environ[variable]).read_bytes())
    content = pickle.dumps(value := compute())
    os.environ[variable] = fingerprint.of_text(content.hex())
    path = folder / os.environ[variable]
    if not (path.exists() and path.read_bytes() == content):
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return value


def as_arguments(paths: Iterable[str]) -> list[str]:
    """Spell paths so that none is taken for an option."""
    return [os.path.join(os.curdir, path) for path in paths]


def count_parts(setting: int | str, path: Path | str) -> int:
    """Count the jobs that read a file. Only plain text can be entered midway, and every other form
    of file has a zero among its first bytes."""
    if not os.path.isfile(path):
        return 1
    with open(path, "rb") as file:
        if b"\0" in file.read(1 << 14):
            return 1
    size = Path(path).stat().st_size / _PART_BYTES
    return setting if isinstance(setting, int) else ceil(size) if size > 2 else 1

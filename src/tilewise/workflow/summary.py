"""What the command says of each job at the end: what was read, what was found, and where it is."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from tilewise.runtime.errors import clipped, some
from tilewise.workflow.folders import SECTIONS, job_folder
from tilewise.workflow.internals import Snakemake

_MOST_LINES_READ = 10


@dataclass(frozen=True)
class FinishedJob:
    """Its folder may hold more than its outputs, but only those are known to be current."""

    folder: Path
    outputs: list[Path]
    targets: list[Path]  # The outputs that were asked for by name

    def summary(self, told: Collection[str], notes: list[str]) -> list[str]:
        """Return the job's lines, without those that the terminal has been `told` already."""
        read = [line for i, line in enumerate(self.lines("input.txt")) if not i or line not in told]
        if len(read) > _MOST_LINES_READ:  # As of many studies, whose last lines are about the join
            left_out = f"({len(read) - _MOST_LINES_READ + 1:,} more lines are in input.txt)"
            read = [*read[: _MOST_LINES_READ - 3], left_out, *read[-2:]]
        found = [line for line in self.lines("findings.txt") if line not in told]
        where = f"results: {some([*map(_shown, self.targets or [self.folder])], limit=3)}"
        if (page := self.folder / "report.html") in self.outputs:
            where = f"report: {_shown(page)}"
        lines = [*read, *found, *notes, where]
        return [f"{self.folder.parent.name} {self.folder.name}", *(f"  {line}" for line in lines)]

    def lines(self, name: str) -> list[str]:
        path = self.folder / name
        is_current = path in self.outputs and path.exists()
        return [*map(clipped, path.read_text("utf-8").splitlines())] if is_current else []

    def files(self) -> set[Path]:
        found = {file for path in self.outputs for file in [path, *path.rglob("[!.]*")]}
        # A small table is also written as text, which is no job's output.
        found |= {path.with_suffix(".tsv") for path in found if path.name == "result.parquet"}
        return {path for path in found if path.is_file()}


def finished_jobs(snakemake: Snakemake) -> list[FinishedJob]:
    """List the config's jobs that the run touched, and of which it has left nothing undone."""
    planned, outputs = snakemake.planned_outputs(), defaultdict(list)
    for path in planned:
        if folder := job_folder(path):
            outputs[folder].append(path)
    return [
        FinishedJob(
            snakemake.folder / folder,
            [snakemake.folder / path for path in outputs[folder]],
            [snakemake.folder / path for path in outputs[folder] if path in snakemake.targets],
        )
        for folder in sorted(outputs, key=lambda f: (SECTIONS.index(f.parts[1]), f.name))
        if not any(planned[path] for path in outputs[folder])
    ]


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)

"""Why a job that has run before is to run again."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tilewise.runtime.errors import clipped, some
from tilewise.workflow.folders import job_folder
from tilewise.workflow.internals import Snakemake
from tilewise.workflow.recipes import differences

_MOST_LINES = 5


def why_again(snakemake: Snakemake) -> list[str]:
    """Return a line for each cause, with the jobs that share it. A first run has none."""
    due, jobs = defaultdict(list), defaultdict(list)
    for path, is_due in snakemake.planned_outputs().items():
        if is_due and (folder := job_folder(path)):
            due[folder].append(path)
    for folder in sorted(due):
        if causes := [*dict.fromkeys(_causes(snakemake, sorted(due[folder])))]:
            jobs[some(causes, limit=3)].append(folder.name)
    lines = [f"{some(jobs[cause], limit=3)}: running again, since {cause}" for cause in jobs]
    if left_out := sum(map(len, [*jobs.values()][_MOST_LINES:])):
        lines[_MOST_LINES:] = [f"(and {left_out:,} more, for other reasons)"]
    return [*map(clipped, lines)]


def _causes(snakemake: Snakemake, results: list[Path]) -> Iterator[str]:
    recorded = {path: recipe for path in results if (recipe := snakemake.recorded_recipe(path))}
    changes = [differences(old, snakemake.recipe(path) or {}) for path, old in recorded.items()]
    if found := [*dict.fromkeys(sorted(change for each in changes for change in each))]:
        plainest = [text for is_vague, text in found if not is_vague]
        yield from plainest or [text for _, text in found]
    elif recorded and snakemake.is_forced:
        yield "that was asked for"
    elif unknown := [path for path in results if path not in recorded and path.exists()]:
        has_older_record = snakemake.recorded_inputs(unknown[0]) is not None
        lack = f"there is no record of how {unknown[0]} was made"
        yield "tilewise was upgraded" if has_older_record else lack
    elif lost := [path for path in recorded if not path.exists()]:
        yield f"{lost[0]} is missing"
    elif recorded:
        yield "what it is made from is missing or newer"

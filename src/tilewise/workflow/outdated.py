"""Results that a run leaves out of date are moved to results/outdated, lest they pass for current.

Snakemake renews what it is asked for. That leaves the results after a step that failed, those
beside a single target, and those of a method or pair that is no longer in the config. It also
deletes a step's outputs before the step runs, so the last good ones are kept there beforehand.
"""

import logging
import os
import shutil
from contextlib import suppress
from pathlib import Path

from tilewise.runtime.errors import counted
from tilewise.workflow.folders import job_folder
from tilewise.workflow.internals import Snakemake

_OUTDATED = Path("results/outdated")


def keep_last_good(snakemake: Snakemake) -> None:
    """Link the results of each job that has work to do. A copy that is there already is from before
    a run that failed or was killed, whose own files may be incomplete."""
    due = {path for path, is_due in snakemake.planned_outputs().items() if is_due}
    for results in filter(None, {*map(job_folder, due)}):
        for path in filter(Path.is_file, results.rglob("*")):
            is_unfinished = path in due and snakemake.recorded_inputs(path) is None
            if not (is_unfinished or (copy := _OUTDATED / path.relative_to("results")).exists()):
                copy.parent.mkdir(parents=True, exist_ok=True)
                try:
                    os.link(path, copy)
                except OSError:  # Not every file system has links.
                    shutil.copy2(path, copy)


def set_aside_outdated(snakemake: Snakemake) -> None:
    """Go through the jobs of this run. A copy that was set aside goes once it is made afresh."""
    verdicts = snakemake.planned_outputs()
    due = {path for path, is_due in verdicts.items() if is_due}
    holders = {path.parent for path in verdicts}  # These may once have been outputs themselves.
    for results in sorted({folder for path in verdicts if (folder := job_folder(path))}):
        aside = _OUTDATED / results.relative_to("results")
        paths = {path: aside / path.relative_to(results) for path in results.rglob("*")}
        outdated = sorted(p for p in paths.keys() - holders if _is_outdated(p, verdicts, snakemake))
        for path in (path for path in outdated if path in due and paths[path].exists()):
            _remove(path)  # It is the same as its copy, or else was cut short.
        for path in filter(Path.is_file, paths):
            paths[path].unlink(missing_ok=True)
        for path in filter(Path.exists, outdated):
            shutil.rmtree(paths[path], ignore_errors=True)
            os.renames(path, paths[path])
        for inner, _, _ in os.walk(aside, topdown=False):
            with suppress(OSError):  # Only the empty ones go.
                os.removedirs(inner)
        kept = (
            aside / path.relative_to(results) for path in verdicts if job_folder(path) == results
        )
        if outdated:
            moved = counted(len(outdated), "outdated result")
            snakemake.tell(logging.WARNING, f"Moved {moved} to {aside}")
        elif any(map(Path.exists, kept)):
            snakemake.tell(logging.WARNING, f"The last good results are in {aside}")


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _is_outdated(path: Path, verdicts: dict[Path, bool], snakemake: Snakemake) -> bool:
    """`verdicts` starts with the outputs of this run's jobs, and takes the others as they come."""
    if path.match("tables/*/result.tsv"):  # Written only when small, and so no job's output
        table = path.with_suffix(".parquet")
        return not table.exists() or _is_outdated(table, verdicts, snakemake)
    if path not in verdicts:
        verdicts[path] = False  # Unless it is some job's output
        if path.exists() and (inputs := snakemake.recorded_inputs(path)) is not None:
            verdicts[path] = not snakemake.has_current_recipe(path) or any(
                _is_outdated(source, verdicts, snakemake) or _is_newer(source, path)
                for source in filter(job_folder, inputs)
            )
    return verdicts[path]


def _is_newer(source: Path, path: Path) -> bool:
    return source.exists() and source.stat().st_mtime > path.stat().st_mtime

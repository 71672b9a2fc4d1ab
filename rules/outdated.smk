# Results that a run leaves out of date are moved to results/outdated, lest they pass for current.
#
# Snakemake renews what it is asked for. That leaves the results after a step that failed, those
# beside a single target, and those of a method or pair that is no longer in the config.

from inspect import signature

from snakemake.io import IOFile
from snakemake.iocontainers import Wildcards

OUTDATED = Path("results/outdated")


def params_changed(path, record):
    """Those that are functions of the wildcards alone. Among them is always the `origin`, which
    stands for the user's files, the code, and the settings of the steps in the cache."""
    maker = workflow.get_rule(record.rule)
    recorded = [param for param in maker.params if callable(param)]
    recorded = [param for param in recorded if len(signature(param).parameters) == 1]
    try:
        wildcards = Wildcards(fromdict=maker.get_wildcards(str(path)))
        values = [param(wildcards) for param in recorded]
    except (SystemExit, WorkflowError):  # The config no longer has it.
        return True
    return any(repr(value) not in record.params for value in values if not isinstance(value, Path))


def is_outdated(path, verdicts):
    """`verdicts` starts with the outputs of this run's jobs, and takes the others as they come."""
    if path.match("tables/*/result.tsv"):  # Written only when small, and so no job's output
        return not (table := path.with_suffix(".parquet")).exists() or is_outdated(table, verdicts)
    if path not in verdicts:
        record = workflow.persistence.metadata(IOFile(str(path)))
        verdicts[path] = False  # Unless it is some job's output
        if path.exists() and record and record.params and workflow.is_rule(record.rule):
            sources = [source for source in map(Path, record.input) if is_result(source)]
            verdicts[path] = params_changed(path, record) or any(
                is_outdated(source, verdicts) or is_newer(source, path) for source in sources
            )
    return verdicts[path]


def is_result(path):
    return path.parts[0] == "results" and path.parts[1] in SECTIONS


def is_newer(source, path):
    return source.exists() and source.stat().st_mtime > path.stat().st_mtime


def set_aside_outdated():
    """Among the jobs of this run. A copy that is set aside goes once its result is made afresh."""
    jobs, left_undone = workflow.dag.jobs, set(workflow.dag.needrun_jobs())
    verdicts = {Path(path): job in left_undone for job in jobs for path in job.output}
    names = {job.wildcards.get("name") for job in jobs}
    for folder in [Path(section, name) for section in JOBS for name in names & {*JOBS[section]}]:
        results = Path("results", folder)
        paths = {path: OUTDATED / folder / path.relative_to(results) for path in results.rglob("*")}
        outdated = sorted(path for path in paths if is_outdated(path, verdicts))
        for path in filter(Path.is_file, paths):
            paths[path].unlink(missing_ok=True)
        for path in filter(Path.exists, outdated):
            shutil.rmtree(paths[path], ignore_errors=True)
            os.renames(path, paths[path])
        if outdated:
            moved = counted(len(outdated), "outdated result")
            logger.warning(f"Moved {moved} to {OUTDATED / folder}")

# Results that a run leaves out of date are moved to results/outdated, lest they pass for current.
#
# Snakemake renews what it is asked for. That leaves the results after a step that failed, those of a
# method that is no longer in the config, and those beside a single target. Every rule with results
# has the param `origin`, which holds all that they were made from, so it is enough to compare that.

from snakemake.io import IOFile
from snakemake.iocontainers import Wildcards

OUTDATED = Path("results/outdated")


def is_outdated(path):
    if path.match("tables/*/result.tsv"):  # Written only when small, and so no job's output
        return not path.with_suffix(".parquet").exists()
    record = workflow.persistence.metadata(IOFile(str(path)))
    if not (record and record.params and workflow.is_rule(record.rule)):
        return False  # Not a job's output
    maker = workflow.get_rule(record.rule)
    try:
        origin = maker.params.origin(Wildcards(fromdict=maker.get_wildcards(str(path))))
    except (SystemExit, WorkflowError):  # The config no longer has it.
        return True
    return repr(origin) not in record.params


def set_aside_outdated(since):
    """Among the jobs of this run. A copy that is set aside goes once its result is made afresh."""
    names = {job.wildcards.get("name") for job in workflow.dag.jobs}
    for folder in [Path(section, name) for section in JOBS for name in names & {*JOBS[section]}]:
        results, moved = Path("results", folder), 0
        for path in sorted(results.rglob("*")):
            aside = OUTDATED / folder / path.relative_to(results)
            if path.is_file():
                aside.unlink(missing_ok=True)
            if path.exists() and path.stat().st_mtime < since and is_outdated(path):
                shutil.rmtree(aside, ignore_errors=True)
                os.renames(path, aside)
                moved += 1
        if moved:
            logger.warning(f"Moved {counted(moved, 'outdated result')} to {OUTDATED / folder}")

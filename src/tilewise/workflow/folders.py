"""Where a job's results are."""

from pathlib import Path

SECTIONS = "correlate", "align", "tables", "optimize"

# It names a file, in which the command then lists the results of its run.
RESULTS_VARIABLE = "TILEWISE_LIST_RESULTS"


def job_folder(path: Path) -> Path | None:
    """Return `results/SECTION/NAME` for a path below such a folder."""
    is_result = len(path.parts) > 3 and path.parts[0] == "results" and path.parts[1] in SECTIONS
    return Path(*path.parts[:3]) if is_result else None

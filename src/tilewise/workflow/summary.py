"""What the command says of each job at the end: what was read, what was found, and where it is."""

from collections.abc import Collection
from pathlib import Path

from tilewise.runtime.errors import clipped

_MOST_LINES_READ = 10


def job_summary(folder: Path, told: Collection[str], notes: list[str]) -> list[str]:
    """Return the lines for a results folder, without those that the terminal has been `told`."""
    read = [
        line for i, line in enumerate(_lines(folder / "input.txt")) if not i or line not in told
    ]
    if len(read) > _MOST_LINES_READ:  # As of many studies, whose last lines are about the join
        left_out = f"({len(read) - _MOST_LINES_READ + 1:,} more lines are in input.txt)"
        read = [*read[: _MOST_LINES_READ - 3], left_out, *read[-2:]]
    found = [line for line in _lines(folder / "findings.txt") if line not in told]
    page = folder / "report.html"
    where = f"report: {_shown(page)}" if page.exists() else f"results: {_shown(folder)}"
    lines = [*read, *found, *notes, where]
    return [f"{folder.parent.name} {folder.name}", *(f"  {line}" for line in lines)]


def summarised_lines(folder: Path) -> set[str]:
    return {*_lines(folder / "input.txt"), *_lines(folder / "findings.txt")}


def _lines(path: Path) -> list[str]:
    return [*map(clipped, path.read_text("utf-8").splitlines())] if path.exists() else []


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path

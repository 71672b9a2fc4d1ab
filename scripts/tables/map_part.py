"""Compute a large input's first statistic on one part of its blocks."""

from pathlib import Path

from tilewise.runtime.errors import located
from tilewise.runtime.job import run
from tilewise.runtime.reads.recording import Watch, recorded
from tilewise.tables.pipeline import blaming_step, call_step, resume, save_stage
from tilewise.tables.plan import TableJob


def map_part(
    plan: TableJob,
    inputs: list[Path],
    prepared: list[Path],
    part: int,
    folder: Path,
    watch: Watch,
    threads: int,
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with recorded(watch), located(f"tables.{plan.name}, "):
        run, table, at = resume(plan, inputs, prepared, folder, threads)
        run.notes.clear()
        with blaming_step(plan.steps[at], run):
            statistic = call_step(plan.steps[at], table, run)
            found = statistic.partial(part, plan.source.count_parts())
    save_stage(folder, found, run.notes)


if __name__ == "__main__":
    run(map_part)

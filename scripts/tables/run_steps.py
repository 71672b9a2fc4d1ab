"""Run a job's steps, or merge its first statistic and run those after it, and write the result."""

import json
from collections.abc import Iterator
from pathlib import Path

from tilewise.runtime.atomic import scratch_folder
from tilewise.runtime.errors import located
from tilewise.runtime.job import run
from tilewise.runtime.reads.recording import Watch, recorded
from tilewise.tables.output import write_result
from tilewise.tables.pipeline import apply_steps, blaming_step, call_step, load_stage, resume
from tilewise.tables.plan import TableJob


def run_steps(
    plan: TableJob,
    inputs: list[Path],
    prepared: list[Path],
    partials: list[Path],
    result: Path,
    summary: Path,
    watch: Watch,
    threads: int,
) -> None:
    result.with_suffix(".tsv").unlink(missing_ok=True)
    scratch = summary.with_name("scratch")
    with scratch_folder(scratch), recorded(watch), located(f"tables.{plan.name}, "):
        run, table, at = resume(plan, inputs, prepared, scratch, threads)
        if partials:
            with blaming_step(plan.steps[at], run):
                table = call_step(plan.steps[at], table, run).finish(
                    load_stage(p, run) for p in partials
                )
        table = apply_steps(plan.steps[at + bool(partials) :], table, run)
        rows = write_result(run.batches(table), table.schema, result)
    source = run.inputs[plan.source.key]
    outcome = {
        "rows": rows,
        "groups": table.groups or table.last_groups,
        "input_rows": source.rows,
        "input_types": {field.name: str(field.type) for field in source.schema},
        "notes": [*_reading_notes(plan, inputs), *dict.fromkeys(run.notes)],
    }
    summary.write_text(json.dumps(outcome))


def _reading_notes(plan: TableJob, inputs: list[Path]) -> Iterator[str]:
    for source, folder in zip(plan.sources().values(), inputs, strict=True):
        for note in (folder / "notes.txt").read_text("utf-8").splitlines():
            yield f"{source.path}: {note}"


if __name__ == "__main__":
    run(run_steps)

"""Run the steps before a large input's first statistic, so that its jobs need not repeat them."""

from pathlib import Path

from tilewise.runtime.errors import located
from tilewise.runtime.job import run
from tilewise.runtime.reads.recording import Watch, recorded
from tilewise.tables.pipeline import apply_steps, columns_read, load_inputs, save_stage, try_steps
from tilewise.tables.plan import TableJob
from tilewise.tables.run import Run


def prepare_table(
    plan: TableJob, inputs: list[Path], folder: Path, watch: Watch, threads: int
) -> None:
    run = Run(folder, load_inputs(plan, inputs), threads, [path.parent for path in inputs])
    folder.mkdir(parents=True, exist_ok=True)
    with recorded(watch), located(f"tables.{plan.name}, "):
        try_steps(plan, run)
        at = plan.spreading_step() or 0
        table = apply_steps(plan.steps[:at], run.inputs[plan.source.key], run)
        table = run.stored(table, columns_read(plan.steps[at], table, run))
    save_stage(folder, table, run.notes)


if __name__ == "__main__":
    run(prepare_table)

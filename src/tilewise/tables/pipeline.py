"""Running a plan's steps: all of them at once or, for a large input, in three stages.

The stages are the steps before the first statistic, that statistic on each part of the blocks, and
its merge with the steps after it.
"""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from tilewise.runtime.errors import InputError, located
from tilewise.tables.errors import QueryError, TypeMismatchError, UnknownColumnsError
from tilewise.tables.plan import Step, TableJob
from tilewise.tables.run import Run, Statistic
from tilewise.tables.steps import function_of
from tilewise.tables.table import Table


def check_steps(plan: TableJob, guessed: dict[str, Table], scratch: Path) -> None:
    """Later rows may change a guessed type, so a fault of types waits for the whole file."""
    with located(f"tables.{plan.name}, "), suppress(TypeMismatchError):
        try_steps(plan, Run(scratch, guessed))


def resume(
    plan: TableJob, inputs: list[Path], prepared: list[Path], scratch: Path, threads: int
) -> tuple[Run, Table, int]:
    """Return the table before the statistic that is spread, or else the input, and its place."""
    folders = [path.parent for path in [*inputs, *prepared, scratch]]
    run = Run(scratch, load_inputs(plan, inputs), threads, folders)
    at = plan.spreading_step() or 0
    if prepared:
        return run, load_stage(prepared[0], run), at
    try_steps(plan, run)
    return run, apply_steps(plan.steps[:at], run.inputs[plan.source.key], run), at


def try_steps(plan: TableJob, run: Run) -> None:
    """Run the steps on tables without rows, so that a late fault is found before the work."""
    inputs = run.inputs
    run.inputs, run.is_dry = {key: replace(t, blocks=()) for key, t in inputs.items()}, True
    try:
        with suppress(UnknownColumnsError):
            apply_steps(plan.steps, run.inputs[plan.source.key], run)
    finally:
        run.inputs, run.is_dry, run.pending = inputs, False, []


def columns_read(step: Step, table: Table, run: Run) -> Sequence[str] | None:
    """List the columns that a statistic stores, so that the stage before it writes no others."""
    run.is_dry, run.last_stored = True, None
    with suppress(UnknownColumnsError):
        call_step(step, replace(table, blocks=()), run)
    run.is_dry = False
    return run.last_stored


def apply_steps(steps: Iterable[Step], table: Table, run: Run) -> Table:
    for step in steps:
        with blaming_step(step, run):
            found = call_step(step, table, run)
            table = found.finish([found.partial(0, 1)]) if isinstance(found, Statistic) else found
    return table


def call_step(step: Step, table: Table, run: Run) -> Any:
    settings = {key: value for key, value in step.items() if key not in ("step", "number")}
    return function_of(step["step"])(table, run, **settings)


@contextmanager
def blaming_step(step: Step, run: Run) -> Iterator[None]:
    run.step = f"step {step['number']} ({step['step']})"
    try:
        yield
    except QueryError:
        raise
    except InputError as error:
        raise type(error)(f"{run.step}: {error}") from error


def load_inputs(plan: TableJob, inputs: list[Path]) -> dict[str, Table]:
    """A column that can be read in two ways stops only the jobs that use it."""
    tables = [pickle.loads((folder / "table.pickle").read_bytes()) for folder in inputs]
    for name, doubt in (pair for table in tables for pair in table.doubts):
        if plan.uses(name):
            raise InputError(doubt)
    return dict(zip(plan.sources(), tables, strict=True))


def save_stage(folder: Path, value: object, notes: list[str]) -> None:
    with (folder / "stage.pickle").open("wb") as file:
        pickle.dump((value, notes), file, protocol=4)


def load_stage(folder: Path, run: Run) -> Any:
    with (folder / "stage.pickle").open("rb") as file:
        value, notes = pickle.load(file)
    run.notes += notes
    return value

"""The jobs that run a plan's steps: all of them at once or, for a large input, in three stages.

The stages are the steps before the first statistic, that statistic on each part of the blocks, and
its merge with the steps after it.
"""

import json
import pickle
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from tilewise.errors import InputError
from tilewise.tables.errors import QueryError, TypeMismatchError, UnknownColumnsError
from tilewise.tables.output import write_result
from tilewise.tables.plan import Plan, Step
from tilewise.tables.run import Run, Statistic
from tilewise.tables.steps import function_of
from tilewise.tables.table import Table


def check_steps(plan: Plan, guessed: dict[str, Table], scratch: Path) -> None:
    """Later rows may change a guessed type, so a fault of types waits for the whole file."""
    with _naming(plan), suppress(TypeMismatchError):
        _try_steps(plan, Run(scratch, guessed))


def prepare_table(plan: Plan, inputs: list[Path], folder: Path, threads: int) -> None:
    run = Run(folder, _load_inputs(plan, inputs), threads, [path.parent for path in inputs])
    folder.mkdir(parents=True, exist_ok=True)
    with _naming(plan):
        _try_steps(plan, run)
        at = plan.spreading_step() or 0
        table = _apply_all(plan.steps[:at], run.inputs[plan.source.key], run)
        table = run.stored(table, _columns_read(plan.steps[at], table, run))
    _save(folder, table, run.notes)


def map_part(
    plan: Plan, inputs: list[Path], prepared: list[Path], part: int, folder: Path, threads: int
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with _naming(plan):
        run, table, at = _resume(plan, inputs, prepared, folder, threads)
        run.notes.clear()
        with _blaming(plan.steps[at], run):
            statistic = _call(plan.steps[at], table, run)
            found = statistic.partial(part, plan.source.count_parts())
    _save(folder, found, run.notes)


def run_steps(
    plan: Plan,
    inputs: list[Path],
    prepared: list[Path],
    partials: list[Path],
    result: Path,
    summary: Path,
    threads: int,
) -> None:
    result.with_suffix(".tsv").unlink(missing_ok=True)
    scratch = summary.with_name("scratch")
    with _fresh(scratch), _naming(plan):
        run, table, at = _resume(plan, inputs, prepared, scratch, threads)
        if partials:
            with _blaming(plan.steps[at], run):
                table = _call(plan.steps[at], table, run).finish(_load(p, run) for p in partials)
        table = _apply_all(plan.steps[at + bool(partials) :], table, run)
        rows = write_result(run.pieces(table), table.schema, result)
    source = run.inputs[plan.source.key]
    account = {
        "rows": rows,
        "groups": table.groups or table.last_groups,
        "input_rows": source.rows,
        "input_types": {field.name: str(field.type) for field in source.schema},
        "notes": [*_reading_notes(plan, inputs), *dict.fromkeys(run.notes)],
    }
    summary.write_text(json.dumps(account))


def _resume(
    plan: Plan, inputs: list[Path], prepared: list[Path], scratch: Path, threads: int
) -> tuple[Run, Table, int]:
    """The table before the statistic that is spread, or else the input; and the next step."""
    folders = [path.parent for path in [*inputs, *prepared, scratch]]
    run = Run(scratch, _load_inputs(plan, inputs), threads, folders)
    at = plan.spreading_step() or 0
    if prepared:
        return run, _load(prepared[0], run), at
    _try_steps(plan, run)
    return run, _apply_all(plan.steps[:at], run.inputs[plan.source.key], run), at


def _try_steps(plan: Plan, run: Run) -> None:
    """On tables without rows, so that a fault in a late step is found before the work."""
    inputs = run.inputs
    run.inputs, run.is_dry = {key: replace(t, blocks=()) for key, t in inputs.items()}, True
    try:
        with suppress(UnknownColumnsError):
            _apply_all(plan.steps, run.inputs[plan.source.key], run)
    finally:
        run.inputs, run.is_dry, run.pending = inputs, False, []


def _columns_read(step: Step, table: Table, run: Run) -> Sequence[str] | None:
    """Those that a statistic stores, so that the stage before it writes no others."""
    run.is_dry, run.last_stored = True, None
    with suppress(UnknownColumnsError):
        _call(step, replace(table, blocks=()), run)
    run.is_dry = False
    return run.last_stored


def _apply_all(steps: Iterable[Step], table: Table, run: Run) -> Table:
    for step in steps:
        with _blaming(step, run):
            found = _call(step, table, run)
            table = found.finish([found.partial(0, 1)]) if isinstance(found, Statistic) else found
    return table


def _call(step: Step, table: Table, run: Run) -> Any:
    settings = {key: value for key, value in step.items() if key not in ("step", "number")}
    return function_of(step["step"])(table, run, **settings)


@contextmanager
def _blaming(step: Step, run: Run) -> Iterator[None]:
    run.step = f"step {step['number']} ({step['step']})"
    try:
        yield
    except QueryError:
        raise
    except InputError as error:
        raise type(error)(f"{run.step}: {error}") from error


@contextmanager
def _naming(plan: Plan) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"tables.{plan.name}, {error}") from error


@contextmanager
def _fresh(folder: Path) -> Iterator[None]:
    """At a fixed place, so that what a killed job left is removed by the next."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _load_inputs(plan: Plan, inputs: list[Path]) -> dict[str, Table]:
    tables = (pickle.loads((folder / "table.pickle").read_bytes()) for folder in inputs)
    return dict(zip(plan.sources(), tables, strict=True))


def _reading_notes(plan: Plan, inputs: list[Path]) -> Iterator[str]:
    for source, folder in zip(plan.sources().values(), inputs, strict=True):
        for note in (folder / "notes.txt").read_text("utf-8").splitlines():
            yield f"{source.path}: {note}"


def _save(folder: Path, value: object, notes: list[str]) -> None:
    with (folder / "stage.pickle").open("wb") as file:
        pickle.dump((value, notes), file, protocol=4)


def _load(folder: Path, run: Run) -> Any:
    with (folder / "stage.pickle").open("rb") as file:
        value, notes = pickle.load(file)
    run.notes += notes
    return value

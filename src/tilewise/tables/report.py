"""The page of a job: its steps, the head of its result, and a plot."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tilewise.io.parquet import is_number
from tilewise.report.figures import drawing
from tilewise.report.page import write_page
from tilewise.runtime.errors import counted, quoted, some
from tilewise.tables.columns import take
from tilewise.tables.output import texts
from tilewise.tables.plan import Step, TableJob
from tilewise.tables.plots import draw

_HEAD_ROWS, _HEAD_COLUMNS = 20, 30
_LISTED_NOTES = 5
_PLOTTED_ROWS, _PLOTTED_GROUPS = 5000, 8


def write_table_page(
    page: Path, plan: TableJob, file: pq.ParquetFile, outcome: dict[str, Any]
) -> None:
    names = file.schema_arrow.names
    first = next(file.iter_batches(_HEAD_ROWS), None)
    head = first.columns[:_HEAD_COLUMNS] if first else []
    rows = _spread_rows(file)
    targets = [step["target"] for step in plan.steps if step.get("target")]
    with tempfile.TemporaryDirectory() as folder:
        png = Path(folder, "plot.png")
        with drawing(png, 7.5, 4.6) as figure:
            steps = [step["step"] for step in plan.steps]
            caption = draw(figure, rows, outcome["groups"] + targets, steps)
        write_page(
            Path(__file__).with_name("report.html"),
            page,
            plan=plan,
            steps=[(step["step"], _settings(step)) for step in plan.steps],
            outcome=outcome,
            names=names,
            head=[*zip(*map(_cells, head), strict=True)],
            shown=names[:_HEAD_COLUMNS],
            right=[i for i, column in enumerate(head) if is_number(column.type)],
            plot=png,
            caption=caption,
            plotted=len(rows),
        )


def table_findings(plan: TableJob, names: list[str], outcome: dict[str, Any]) -> Iterator[str]:
    """Say in a few lines what the page opens with."""
    columns = counted(len(outcome["input_types"]), "column")
    yield f"read {plan.source.path}: {counted(outcome['input_rows'], 'row')} x {columns}"
    yield from outcome["notes"][:_LISTED_NOTES]
    yield f"the result has {counted(outcome['rows'], 'row')} of {some([*map(quoted, names)])}"


def _spread_rows(file: pq.ParquetFile) -> pa.Table:
    """Take all of a small result, or else rows from all over it."""
    count, batches = file.num_row_groups, []
    groups = range(0, count, 1 + (count - 1) // _PLOTTED_GROUPS) if count else []
    step = 1 + sum(file.metadata.row_group(i).num_rows for i in groups) // (_PLOTTED_ROWS + 1)
    for i in groups:
        rows = file.read_row_group(i, use_threads=False)
        chosen = np.random.default_rng(i).permutation(len(rows))[: -(len(rows) // -step)]
        batches.append(take(rows, np.sort(chosen)))
    return pa.concat_tables(batches) if batches else pa.Table.from_batches([], file.schema_arrow)


def _cells(column: pa.Array) -> list[str]:
    if pa.types.is_floating(column.type):
        return ["NA" if value is None else f"{value:.6g}" for value in column.to_pylist()]
    return ["NA" if text is None else text[:80] + "…" * (len(text) > 80) for text in texts(column)]


def _settings(step: Step) -> str:
    def shown(value: object) -> str:
        if isinstance(value, dict):
            return "; ".join(f"{key} = {item}" for key, item in value.items())
        return ", ".join(map(str, value)) if isinstance(value, list) else str(value)

    given = {k: v for k, v in step.items() if k not in ("step", "number") and v not in (None, [])}
    if step.get("model") != "neural":
        given.pop("hidden", None)
    return "; ".join(f"{k}: " * (len(given) > 1) + shown(v) for k, v in given.items())

"""Stream batches through a learner, and add what it makes of each row as columns.

The rows are shuffled once, on disk: a file sorted by class would leave a learner with only the
last. Batches have a fixed size, so the blocks play no part.
"""

import warnings
from collections.abc import Iterator
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tilewise.io.parquet import is_number
from tilewise.runtime.errors import InputError, counted, quoted
from tilewise.tables.columns import (
    free_names,
    from_floats,
    numeric,
    to_floats,
    to_matrix,
    whole,
)
from tilewise.tables.groups import Groups, encode
from tilewise.tables.run import Run
from tilewise.tables.sql import ROW, identifier, identifiers, numbered
from tilewise.tables.steps.naming import matching
from tilewise.tables.table import Table, in_batches

if TYPE_CHECKING:
    from tilewise.tables.learners import Learner

MAX_CLASSES = 1000

_BATCH_ROWS, _SAMPLE_ROWS, _SAMPLE_CELLS = 4096, 20_000, 4_000_000
_PROGRESS = 0.002  # A pass that lowers the loss by a smaller share has not helped.

Batch = tuple[np.ndarray, np.ndarray | None]


def learn(
    table: Table,
    run: Run,
    model: str,
    columns: list[str],
    k: int | None,
    target: str | None,
    hidden: list[int],
    passes: int,
    seed: int,
) -> Table:
    if not find_spec("sklearn"):
        raise InputError("it needs scikit-learn; install it with: pip install scikit-learn")
    if table.groups:
        raise InputError("it fits the whole table; ungroup first")
    targets = table.known([target] if target else [])
    names = [name for name in numeric(table, matching(table, columns)) if name != target]
    if not names:
        raise InputError("there is no column to learn from; list some under columns")
    has_classes = bool(target and not is_number(table.kind(target)))
    added = {
        "kmeans": [("cluster", pa.int64())],
        "nmf": [(f"factor{i + 1}", pa.float64()) for i in range(k or 0)],
        "neural": [("prediction", table.kind(target) if target and has_classes else pa.float64())],
    }[model]
    free_names([name for name, _ in added], table.names)
    table, schema = run.stored(table), pa.schema([*table.schema, *added])
    if run.is_dry:
        return Table.of_blocks(schema, [])

    from tilewise.tables.learners import LEARNERS, Start  # Takes a second

    shuffled = _shuffled(table, run, names, targets, seed)
    if shuffled.rows < max(k or 0, 2):
        raise InputError(f"only {counted(shuffled.rows, 'row')} have all values; leave columns out")
    classes = _classes(shuffled, run, target) if target and has_classes else None

    def batches(size: int) -> Iterator[Batch]:
        for rows in in_batches(run.batches(shuffled), size):
            features = _features(rows, names, model)
            if target is None:
                yield features, None
            else:
                values = rows[target] if classes is None else pc.index_in(rows[target], classes)
                yield features, to_floats(values)

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="sklearn")  # Of convergence, which is judged here
        sample = next(batches(min(_SAMPLE_ROWS, _SAMPLE_CELLS // len(names))))
        start = Start(*sample, 0 if classes is None else len(classes), k or 0, hidden, seed)
        learner, schedule = LEARNERS[model](start), _Schedule(sample, passes, run)
        while not schedule.is_over:
            for batch in batches(_BATCH_ROWS):
                learner.update(*batch)
                if schedule.advance(learner, len(batch[0]), shuffled.rows):
                    break
        predicted = (
            pa.Table.from_arrays(
                [*rows.columns, *_outputs(learner, _features(rows, names, model), added, classes)],
                schema=schema,
            )
            for rows in in_batches(run.batches(table), _BATCH_ROWS * 4)
        )
        return run.store(predicted, schema).grouped_as(table)


class _Schedule:
    """It looks at the loss on the sample now and then, and ends once that has stopped falling.

    Every row is learnt from at least once.
    """

    ROWS_BETWEEN_LOOKS, PATIENCE, SLOWDOWNS = 20_000, 4, 3

    def __init__(self, sample: Batch, passes: int, run: Run) -> None:
        self.sample, self.passes, self.run = sample, passes, run
        self.seen = self.looked_at = self.idle = self.slowdowns = 0
        self.best, self.is_over = np.inf, False

    def advance(self, learner: "Learner", rows: int, total: int) -> bool:
        self.seen += rows
        between = max(min(self.ROWS_BETWEEN_LOOKS, 10 * total), total // 8)
        is_last = self.seen >= self.passes * total
        if self.seen - self.looked_at < between and not is_last:
            return False
        self.looked_at, loss = self.seen, learner.loss(*self.sample)
        self.idle = 0 if loss < self.best * (1 - _PROGRESS) else self.idle + 1
        self.best = loss if not self.idle else self.best
        if self.idle >= self.PATIENCE and learner.slow_down and self.slowdowns < self.SLOWDOWNS:
            learner.slow_down()
            self.idle, self.slowdowns = 0, self.slowdowns + 1
        is_settled = self.idle >= self.PATIENCE and self.seen >= total
        if is_settled or is_last:
            self.is_over = True
            self.run.note(
                f"after {self.seen / total:.3g} passes, the {learner.loss_name} is {loss:.4g} on "
                f"{len(self.sample[0]):,} of the rows{'' if is_settled else ', and may still fall'}"
            )
        return self.is_over


def _shuffled(table: Table, run: Run, names: list[str], targets: list[str], seed: int) -> Table:
    """Shuffle the rows that have all values."""
    used = names + targets
    tests = (
        f"isfinite({identifier(name)}::DOUBLE)"
        if is_number(table.kind(name))
        else f"{identifier(name)} IS NOT NULL"
        for name in used
    )
    rows = f"FROM ({numbered(run.database.query_of(table))}) WHERE {' AND '.join(tests)}"
    query = f"SELECT {identifiers(used)} {rows} ORDER BY hash(hash({ROW}) // 2 + {seed}), {ROW}"
    shuffled = run.stored(run.derive(table, query, used))
    if unused := table.rows - shuffled.rows:
        run.note(f"did not learn from {counted(unused, 'row')} with a missing or infinite value")
    return shuffled


def _classes(table: Table, run: Run, target: str) -> pa.Array:
    groups = Groups(table.schema, (target,))
    for rows in run.batches(run.select(table, [target])):
        groups.number(encode(rows, (target,)).keys)
        if len(groups) > MAX_CLASSES:
            raise InputError(f"{quoted(target)} has over {MAX_CLASSES:,} classes; merge some")
    if len(groups) < 2:
        raise InputError(f"{quoted(target)} has one class only; choose another target")
    return whole(groups.columns(groups.order())[target])


def _features(rows: pa.Table, names: list[str], model: str) -> np.ndarray:
    values = to_matrix(rows, names)
    if model == "nmf" and (is_negative := (values < 0).any(axis=1)).any():
        name = names[int(is_negative.argmax())]
        raise InputError(f"{quoted(name)} has negative values; leave it out, or shift it by mutate")
    return np.ascontiguousarray(values.T)


def _outputs(
    learner: "Learner",
    features: np.ndarray,
    added: list[tuple[str, pa.DataType]],
    classes: pa.Array | None,
) -> Iterator[pa.Array]:
    """Return a learner's outputs, which are missing for a row that lacks a feature."""
    usable = np.isfinite(features).all(axis=1)
    outputs = np.full((len(features), len(added)), np.nan)
    if usable.any():
        outputs[usable] = learner.predict(features[usable]).reshape(-1, len(added))
    for values, (_, kind) in zip(outputs.T, added, strict=True):
        column = from_floats(values)
        yield column.cast(kind) if classes is None else classes.take(column.cast(pa.int64()))

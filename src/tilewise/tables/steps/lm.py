"""A linear model for each group, in memory that grows with groups and terms, but not rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pyarrow as pa
from scipy.special import stdtr

from tilewise.runtime.errors import InputError, counted, some
from tilewise.runtime.threads import ordered_map, slices
from tilewise.tables.columns import free_names, from_floats
from tilewise.tables.design import Design, make_design
from tilewise.tables.formula import parse_formula
from tilewise.tables.groups import Coded, Groups, encode
from tilewise.tables.least_squares import absorb, fit
from tilewise.tables.run import Run, Statistic
from tilewise.tables.table import Block, Table

MAX_CELLS = 30_000_000  # In all the triangles: a million groups of four coefficients

_SLICE_CELLS = 1 << 18
_MANY_GROUPS = 100_000  # Numbering them leaves much memory with Arrow's allocator.
_FLOATS = "estimate", "std_error", "statistic", "p_value"
_OWN = [("term", pa.string()), *((name, pa.float64()) for name in _FLOATS)]
_OWN += [("n", pa.int64()), ("r_squared", pa.float64())]


@dataclass
class Sums:
    """This is what is kept of each group's usable rows."""

    groups: Groups
    triangles: np.ndarray
    counts: np.ndarray
    present: dict[int, np.ndarray]  # For each categorical variable, the levels met

    def number(self, keys: pa.Table | None) -> np.ndarray:
        numbers, width = self.groups.number(keys), self.triangles.shape[1]
        if len(self.groups) * width**2 > MAX_CELLS:
            raise InputError(
                f"over {MAX_CELLS // width**2:,} groups are too many for a model of "
                f"{counted(width - 1, 'term')}; filter some out, and fit them in another job"
            )
        self.triangles, self.counts = self._grown(self.triangles), self._grown(self.counts)
        self.present = {variable: self._grown(found) for variable, found in self.present.items()}
        return numbers

    def _grown(self, array: np.ndarray) -> np.ndarray:
        if len(array) == len(self.groups):
            return array
        grown = np.zeros((len(self.groups), *array.shape[1:]), array.dtype)
        grown[: len(array)] = array
        return grown


def lm(table: Table, run: Run, formula: str) -> Statistic:
    model = parse_formula(formula, table)
    free_names([name for name, _ in _OWN], table.groups)
    table = run.stored(table, [*table.groups, *model.columns])
    design = make_design(model, table, run)

    def prepare(block: Block) -> tuple[Coded, list[np.ndarray], np.ndarray]:
        values = design.evaluate(rows := table.read(block))
        return encode(rows, table.groups), values, reduce(np.logical_and, map(np.isfinite, values))

    def partial(part: int, parts: int) -> Sums:
        sums = _no_sums(table, design)
        blocks = table.part(part, parts).blocks
        # Preparing a block takes less than absorbing it, so one thread keeps up.
        for (codes, keys), values, usable in ordered_map(prepare, blocks, 1):
            if len(sums.groups) > _MANY_GROUPS:
                pa.default_memory_pool().release_unused()
            groups = np.where(usable, sums.number(keys)[codes], np.int32(-1))
            sums.counts += np.bincount(groups + 1, minlength=len(sums.counts) + 1)[1:]
            for variable, present in sums.present.items():
                present[groups[usable], values[variable][usable].astype(int)] = True
            for rows in slices(len(groups), _SLICE_CELLS // design.width):
                with np.errstate(invalid="ignore"):
                    matrix = design.matrix([found[rows] for found in values])
                absorb(sums.triangles, matrix, groups[rows])
        return sums

    def finish(partials: Iterable[Sums]) -> Table:
        sums = reduce(_merge, partials)
        _note_unused(sums, table, run)
        schema = pa.schema([*map(table.schema.field, table.groups), *_OWN])
        result = run.store(_coefficients(sums, design, schema), schema)
        return replace(result, last_groups=table.groups)

    return Statistic(partial, finish)


def _no_sums(table: Table, design: Design) -> Sums:
    groups = Groups(table.schema, table.groups)
    present = {v: np.zeros((len(groups), len(found)), bool) for v, found in design.levels.items()}
    triangles = np.zeros((len(groups), design.width, design.width))
    return Sums(groups, triangles, np.zeros(len(groups), np.int64), present)


def _merge(sums: Sums, other: Sums) -> Sums:
    numbers, width = sums.number(other.groups.keys), sums.triangles.shape[1]
    sums.counts[numbers] += other.counts
    for variable, present in sums.present.items():
        present[numbers] |= other.present[variable]
    for at in slices(len(numbers), _SLICE_CELLS // width**2):
        rows = other.triangles[at].reshape(-1, width)
        absorb(sums.triangles, rows.T.copy(), numbers[at].repeat(width))
    return sums


def _note_unused(sums: Sums, table: Table, run: Run) -> None:
    if unused := table.rows - int(sums.counts.sum()):
        run.note(f"left out {counted(unused, 'row')} with a missing or infinite value")
    order = sums.groups.order()
    if len(empty := order[sums.counts[order] == 0]):
        labels = some([f"({sums.groups.label(group)})" for group in empty[:8]], len(empty))
        run.note(f"no usable row, and so no estimates, for {labels}")


def _coefficients(sums: Sums, design: Design, schema: pa.Schema) -> Iterator[pa.Table]:
    labels = pa.array(["(Intercept)", *(column.label for column in design.columns)], pa.string())
    order = sums.groups.order()
    for at in slices(len(order), _SLICE_CELLS // design.width**2):
        groups = order[at]
        counts, triangles = sums.counts[groups], sums.triangles[groups]
        chosen = design.chosen({v: found[groups] for v, found in sums.present.items()}, len(groups))
        _orthogonalise(triangles, counts, design)
        found = fit(triangles, chosen)
        freedom = counts - np.isfinite(found.estimates).sum(axis=1)
        explained = (found.effects[:, 1:] ** 2).sum(axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            residual_variance = np.where(freedom > 0, found.residual / freedom, np.nan)
            errors = np.sqrt(found.variances * residual_variance[:, None])
            statistics = found.estimates / errors
            r_squared = explained / (explained + found.residual)
        r_squared[(explained == 0) & (counts > 0)] = 0
        p_values = 2 * stdtr(freedom[:, None], -np.abs(statistics))
        rows, terms = np.nonzero(chosen)
        columns = [
            *sums.groups.columns(groups[rows]).values(),
            labels.take(pa.array(terms)),
            *(from_floats(x[chosen]) for x in (found.estimates, errors, statistics, p_values)),
            pa.array(counts[rows]),
            from_floats(r_squared[rows]),
        ]
        yield pa.Table.from_arrays(columns, schema=schema)


def _orthogonalise(triangles: np.ndarray, counts: np.ndarray, design: Design) -> None:
    """poly() and scale() are combinations of the powers and the ones, and so can wait till now."""
    for term, (variable, *_) in enumerate(design.model.terms):
        if variable.basis != "raw":
            at = [i for i, column in enumerate(design.columns, 1) if column.term == term]
            powers = triangles[:, :, [0, *at]]
            basis, factor = np.linalg.qr(powers)
            left = np.diagonal(factor, axis1=1, axis2=2)
            signs = np.sign(left) * (np.abs(left) > 1e-10 * np.linalg.norm(powers, axis=1))
            if variable.basis == "scaled":
                signs *= np.sqrt((counts - 1).clip(0))[:, None]
            triangles[:, :, at] = (basis * signs[:, None, :])[:, :, 1:]

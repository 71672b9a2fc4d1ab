"""The columns of a model's matrix, with one for every level of a categorical variable.

R fits each group with that group's own levels, and drops the first as the baseline. Those columns
are a subset of these, so one pass serves all groups, and each makes its choice afterwards.
"""

from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tilewise.runtime.errors import InputError, quoted
from tilewise.tables.columns import take, to_floats, whole
from tilewise.tables.formula import Model, Variable
from tilewise.tables.groups import Groups, encode
from tilewise.tables.run import Run
from tilewise.tables.table import Table

MAX_WIDTH = 1000


@dataclass(frozen=True)
class Column:
    label: str
    term: int
    factors: tuple[tuple[int, int], ...]  # Variables, each with its level, or its power less one
    contrasts: tuple[int, ...]  # The categorical ones whose baseline is left out


@dataclass(frozen=True)
class Design:
    """The matrix has a column of ones, then `columns`, then the response."""

    model: Model
    levels: dict[int, pa.Array]
    shifts: dict[int, float]  # Keep the powers behind an orthogonal basis apart.
    columns: list[Column]

    @property
    def width(self) -> int:
        return len(self.columns) + 2

    def evaluate(self, rows: pa.Table) -> list[np.ndarray]:
        """Return each variable, a categorical one as the numbers of its levels; then the
        response."""
        values = []
        for i, variable in enumerate(self.model.variables):
            if variable.code is None:
                (name,) = variable.columns.values()
                values.append(to_floats(pc.index_in(rows[name], self.levels[i])))
            else:
                found = variable.values(rows)
                values.append(found - self.shifts[i] if i in self.shifts else found)
        return [*values, self.model.response.values(rows)]

    def matrix(self, values: list[np.ndarray]) -> np.ndarray:
        """Return the design matrix, transposed."""
        matrix = np.ones((self.width, len(values[-1])))
        for row, column in zip(matrix[1:-1], self.columns, strict=True):
            for variable, index in column.factors:
                found = values[variable]
                if variable in self.levels:
                    row *= found == index
                else:
                    row *= found ** (index + 1) if index else found
        matrix[-1] = values[-1]
        return matrix

    def chosen(self, present: dict[int, np.ndarray], groups: int) -> np.ndarray:
        """Return, for each group, the columns that R would have, given the levels present in it."""
        chosen = np.ones((groups, self.width - 1), bool)
        chosen[:, 0] = self.model.has_intercept
        # A group without rows is shown with the terms of the whole table.
        present = {v: found | ~found.any(axis=1, keepdims=True) for v, found in present.items()}
        for v in (v for v in present if self.model.variables[v].is_logical):
            present[v][:] = True
        baselines = {v: found.argmax(axis=1) for v, found in present.items() if found.size}
        for i, column in enumerate(self.columns, 1):
            for variable, level in column.factors:
                if variable in present:
                    chosen[:, i] &= present[variable][:, level]
                if variable in column.contrasts:
                    chosen[:, i] &= baselines[variable] != level
        return chosen


def make_design(model: Model, table: Table, run: Run) -> Design:
    variables = model.variables
    levels = {i: _levels(v, table, run) for i, v in enumerate(variables) if v.code is None}
    levels |= {i: pa.array([False, True]) for i, v in enumerate(variables) if v.is_logical}
    shifts = {i: _first(v, table, run) for i, v in enumerate(variables) if v.basis != "raw"}
    suffixes = [_suffixes(variable, levels.get(i)) for i, variable in enumerate(variables)]
    terms = [[variables.index(variable) for variable in term] for term in model.terms]
    if (width := sum(prod(len(suffixes[v]) for v in term) for term in terms)) > MAX_WIDTH:
        raise InputError(f"the model has {width:,} terms, of at most {MAX_WIDTH:,}; use group_by")

    columns, has_constant = [], model.has_intercept
    for at, term in enumerate(terms):
        # R's rule: a variable has a baseline if an earlier term covers the rest of this one.
        contrasts = []
        for variable in (v for v in term if v in levels):
            rest = set(term) - {variable}
            if not has_constant:
                has_constant = True
            elif not rest or any(rest <= set(earlier) for earlier in terms[:at]):
                contrasts.append(variable)
        for indices in product(*(range(len(suffixes[v])) for v in reversed(term))):
            factors = tuple(zip(term, reversed(indices), strict=True))
            label = ":".join(variables[v].label + suffixes[v][index] for v, index in factors)
            columns.append(Column(label, at, factors, tuple(contrasts)))
    return Design(model, levels, shifts, columns)


def _suffixes(variable: Variable, levels: pa.Array | None) -> list[str]:
    if levels is not None:
        return [
            str(level).upper()
            if isinstance(level, bool)
            else repr(level).removesuffix(".0")
            if isinstance(level, float)
            else str(level)
            for level in levels.to_pylist()
        ]
    if variable.degree > 1:
        return [str(power + 1) for power in range(variable.degree)]
    return [""]


def _levels(variable: Variable, table: Table, run: Run) -> pa.Array:
    names = tuple(variable.columns.values())
    groups = Groups(table.schema, names)
    for rows in run.batches(run.select(table, names)):
        groups.number(encode(rows, names).keys)
        if len(groups) > MAX_WIDTH:
            raise InputError(
                f"{quoted(variable.label)} has over {MAX_WIDTH:,} levels; use group_by, or if it "
                "should hold numbers, convert it with mutate and try_cast"
            )
    return whole(take(groups.keys, groups.order()).column(0)).drop_null()


def _first(variable: Variable, table: Table, run: Run) -> float:
    for rows in run.batches(table):
        if len(found := (values := variable.values(rows))[np.isfinite(values)]):
            return float(found[0])
    return 0.0

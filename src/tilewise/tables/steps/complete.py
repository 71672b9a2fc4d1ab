"""Missing values from a low-rank fit: probabilistic PCA, by EM in passes over the blocks.

Each row is the means, plus loadings times a few normal factors, plus noise. A gap gets its expected
value given the rest of its row, so a row with few values falls back towards the means. After each
pass the factors are standardised again (parameter expansion), without which EM crawls.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from tilewise.runtime.errors import InputError, counted, quoted
from tilewise.runtime.threads import ordered_map
from tilewise.tables.columns import from_floats, to_matrix
from tilewise.tables.run import Run
from tilewise.tables.steps.covariance import merged, moments_of, variables
from tilewise.tables.table import Table, in_batches

_BATCH_CELLS = 1 << 18
_TOLERANCE = 1e-5  # Of the change in the noise's variance


@dataclass(frozen=True)
class Factors:
    means: np.ndarray
    loadings: np.ndarray  # Variables by factors
    noise: float  # Its variance

    def of_rows(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean and covariance of each row's factors."""
        rank, present = self.loadings.shape[1], ~np.isnan(values)
        outer = np.einsum("vi,vj->vij", self.loadings, self.loadings).reshape(-1, rank * rank)
        inverse = np.linalg.inv(
            (present @ outer).reshape(-1, rank, rank) + self.noise * np.eye(rank)
        )
        along = np.where(present, values - self.means, 0) @ self.loadings
        return np.einsum("rij,rj->ri", inverse, along), self.noise * inverse


def complete(table: Table, run: Run, rank: int, columns: list[str], passes: int) -> Table:
    if table.groups:
        raise InputError("it fits the whole table; ungroup first")
    names = variables(table, run, columns, [])
    if rank >= len(names):
        raise InputError(f"rank {rank} needs more than {counted(len(names), 'column')}; lower it")
    table = run.stored(table)
    schema = pa.schema((f.name, pa.float64() if f.name in names else f.type) for f in table.schema)
    if not table.rows:
        return Table.of_blocks(schema, [])
    size = max(_BATCH_CELLS // max(len(names), rank * rank), 1)
    factors = _fit(run.select(table, names), run, rank, passes, size)

    def filled(rows: pa.Table) -> pa.Table:
        values = to_matrix(rows, names).T
        expected = factors.means + factors.of_rows(values)[0] @ factors.loadings.T
        new = dict(zip(names, np.where(np.isnan(values), expected, values).T, strict=True))
        arrays = [from_floats(new[name]) if name in new else rows[name] for name in table.names]
        return pa.Table.from_arrays(arrays, schema=schema)

    batches = ordered_map(filled, in_batches(run.batches(table), size), run.threads)
    return run.store(batches, schema).grouped_as(table)


def _fit(table: Table, run: Run, rank: int, passes: int, size: int) -> Factors:
    factors, floor = _start(table, run, rank)

    def batches() -> Iterator[np.ndarray]:
        return (to_matrix(rows, table.names).T for rows in in_batches(run.batches(table), size))

    for done in range(1, passes + 1):
        totals: list[np.ndarray] = []
        for sums in ordered_map(partial(_expect, factors), batches(), run.threads):
            totals = [a + b for a, b in zip(totals, sums, strict=True)] if totals else sums
        before, factors = factors.noise, _maximise(factors, floor, *totals)
        if abs(before - factors.noise) <= _TOLERANCE * before:
            run.note(f"after {done} passes, the noise has a sd of {factors.noise**0.5:.4g}")
            return factors
    run.note(f"the fit was still changing after {passes} passes; allow more, or lower the rank")
    return factors


def _start(table: Table, run: Run, rank: int) -> tuple[Factors, float]:
    """Start from the pairwise covariances, with the least noise that keeps the equations
    solvable."""
    names = table.names
    _, (moments,) = merged(table, names, [moments_of(table, names, "pairwise", run.threads)])
    matrix = moments.covariance()
    if not (is_known := np.isfinite(np.diag(matrix))).all():
        raise InputError(
            f"{quoted(names[int(is_known.argmin())])} has fewer than two values, or infinite ones; "
            "leave it out"
        )
    variances, vectors = np.linalg.eigh(np.nan_to_num(matrix))
    floor = 1e-12 * (variances[-1] or 1)
    noise = max(np.abs(variances[:-rank]).mean(), floor)
    loadings = vectors[:, -rank:] * np.sqrt(variances[-rank:].clip(floor))
    return Factors(np.diag(np.broadcast_to(moments.means, matrix.shape)), loadings, noise), floor


def _expect(factors: Factors, values: np.ndarray) -> list[np.ndarray]:
    """Return the normal equations of each variable on the factors and a constant; and their
    moments.
    """
    means, covariances = factors.of_rows(values)
    terms = np.column_stack([means, np.ones(len(values))])
    outer = terms[:, :, None] * terms[:, None, :]
    outer[:, :-1, :-1] += covariances
    present = ~np.isnan(values)
    centred = np.where(present, values - factors.means, 0)
    left = (present.T @ outer.reshape(len(values), -1)).reshape(-1, *outer.shape[1:])
    return [left, centred.T @ terms, (centred**2).sum(), outer.sum(axis=0)]


def _maximise(
    factors: Factors,
    floor: float,
    left: np.ndarray,
    right: np.ndarray,
    squares: np.ndarray,
    moments: np.ndarray,
) -> Factors:
    solved = np.linalg.solve(left, right[:, :, None])[:, :, 0]
    noise = (squares - (solved * right).sum()) / left[:, -1, -1].sum()
    moments = moments / moments[-1, -1]
    centre, loadings = moments[:-1, -1], solved[:, :-1]
    spread = np.linalg.cholesky(moments[:-1, :-1] - np.outer(centre, centre))
    means = factors.means + solved[:, -1] + loadings @ centre
    return Factors(means, loadings @ spread, max(float(noise), floor))

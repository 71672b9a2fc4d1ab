"""Covariance, correlation and principal components, of the table or of each group."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from tilewise.runtime.errors import InputError, counted, quoted, some
from tilewise.runtime.threads import ordered_map
from tilewise.tables.columns import free_names, from_floats, numeric, to_floats, to_matrix
from tilewise.tables.groups import Groups, encode
from tilewise.tables.moments import Moments
from tilewise.tables.run import Run, Statistic
from tilewise.tables.steps.naming import matching
from tilewise.tables.table import Block, Table

MAX_CELLS = 4_000_000  # In the matrices of all groups: 2,000 variables, without groups

Partial = tuple[pa.Table | None, list[Moments]]  # The keys of some groups, and each one's moments


def covariance(table: Table, run: Run, columns: list[str], missing: str) -> Statistic:
    return _matrices(table, run, columns, missing, Moments.covariance)


def correlation(table: Table, run: Run, columns: list[str], missing: str) -> Statistic:
    return _matrices(table, run, columns, missing, Moments.correlation)


def _matrices(
    table: Table, run: Run, columns: list[str], missing: str, of: Callable[[Moments], np.ndarray]
) -> Statistic:
    names = variables(table, run, columns, ["id"])
    table = run.stored(table, [*table.groups, *names])

    def finish(partials: Iterable[Partial]) -> Table:
        groups, moments = merged(table, names, partials)
        _note_missing(table, run, moments, missing)
        order = groups.order()
        values = np.concatenate([np.empty((0, len(names))), *(of(moments[g]) for g in order)])
        labels = {"id": pa.array(names * len(order), pa.string())}
        return _result(table, run, groups.columns(order.repeat(len(names))) | labels, names, values)

    return Statistic(partial(moments_of, table, names, missing, run.threads), finish)


def pca(
    table: Table, run: Run, columns: list[str], scale: bool, components: int | None, scores: bool
) -> Statistic:
    """Find the principal components of the complete rows. Each one's largest loading is
    positive."""
    own = ["component", "sd", "variance_share"]
    names = variables(table, run, columns, [] if scores else own)
    if scores and table.groups:
        raise InputError("scores are of the whole table; ungroup first")
    table = run.stored(table, None if scores else [*table.groups, *names])
    labels = [f"PC{i + 1}" for i in range(min(components or len(names), len(names)))]
    free_names(labels if scores else [], table.names)

    def finish(partials: Iterable[Partial]) -> Table:
        groups, moments = merged(table, names, partials)
        _note_missing(table, run, moments, "complete")
        order = groups.order()
        found = [_components(moments[g], names, scale, run)[: len(labels)] for g in order]
        if scores:
            return _with_scores(table, run, names, labels, moments[0], found[0][:, 2:], scale)
        keys = groups.columns(order.repeat(len(labels)))
        keys["component"] = pa.array(labels * len(order), pa.string())
        values = np.concatenate([np.empty((0, 2 + len(names))), *found])
        return _result(table, run, keys, own[1:] + names, values)

    narrow = run.select(table, [*table.groups, *names])
    return Statistic(partial(moments_of, narrow, names, "complete", run.threads), finish)


def variables(table: Table, run: Run, columns: list[str], own: list[str]) -> list[str]:
    """`own` are the other columns of the result."""
    names = numeric(table, matching(table, columns))
    if not columns and "id" in own and len(names) > 1:
        names = [name for name in names if name != "id"]
    free_names(own, [*names, *table.groups])
    if others := [name for name in table.names if not (columns or name in (*names, *table.groups))]:
        run.note(f"leaves out {some([*map(quoted, others)])}")
    _check_size(1, names)
    return names


def moments_of(
    table: Table, names: list[str], missing: str, threads: int, part: int = 0, parts: int = 1
) -> Partial:
    kept = threading.local()  # Fresh pages would cost as much as the products.

    def of_block(block: Block) -> Partial:
        rows = table.read(block)
        if len(getattr(kept, "space", ())) < len(names) * len(rows):
            kept.space = np.empty(len(names) * len(rows) * 9 // 8)
        values = kept.space[: len(names) * len(rows)].reshape(len(names), -1)
        for i, name in enumerate(names):
            values[i] = to_floats(rows[name])
        codes, keys = encode(rows, table.groups)
        by_group = [values]
        if keys is not None:
            _check_size(len(keys), names)
            ends = np.bincount(codes).cumsum()[:-1]
            by_group = np.split(values[:, codes.argsort(kind="stable")], ends, axis=1)
        if missing == "complete" and any(rows[name].null_count for name in names):
            by_group = [group[:, ~np.isnan(group).any(axis=0)] for group in by_group]
        return keys, [*map(Moments.of, by_group)]

    blocks = table.part(part, parts).blocks
    is_wide = len(names) ** 2 > MAX_CELLS / 8  # Then results that wait their turn fill the memory.
    found = map(of_block, blocks) if is_wide else ordered_map(of_block, blocks, threads)
    groups, moments = merged(table, names, found)
    return groups.keys, moments


def merged(
    table: Table, names: list[str], partials: Iterable[Partial]
) -> tuple[Groups, list[Moments]]:
    groups = Groups(table.schema, table.groups)
    totals = [] if table.groups else [Moments.of(np.empty((len(names), 0)))]
    for keys, moments in partials:
        for number, found in zip(groups.number(keys), moments, strict=True):
            if number < len(totals):
                totals[number] += found
            else:
                totals.append(found)
        _check_size(len(groups), names)
    return groups, totals


def _check_size(groups: int, names: list[str]) -> None:
    if groups * max(len(names), 5) ** 2 > MAX_CELLS:
        raise InputError(
            f"{counted(len(names), 'variable')} in {counted(groups, 'group')} are too many; list "
            "fewer under columns, use corr() in summarise, or use the correlate section"
        )


def _note_missing(table: Table, run: Run, moments: list[Moments], missing: str) -> None:
    fewest = int(np.min(sum((found.counts for found in moments), np.zeros(1))))
    if fewest < table.rows:
        rule = "each pair uses the rows that have both, at least"
        rule = rule if missing == "pairwise" else "only complete rows are used,"
        run.note(f"values are missing, so {rule} {fewest:,} of {table.rows:,}")


def _components(moments: Moments, names: list[str], scale: bool, run: Run) -> np.ndarray:
    """Return a row for each component: its standard deviation, its share of the variance, and its
    loadings.
    """
    matrix = moments.correlation() if scale else moments.covariance()
    if not np.isfinite(matrix).all():
        if moments.counts.min() > 1:
            name = names[int(np.isfinite(np.diag(matrix)).argmin())]
            raise InputError(f"{quoted(name)} is constant or has infinite values; leave it out")
        run.note("fewer than two rows are complete, so there are no components")
        return np.full((len(names), 2 + len(names)), np.nan)
    variances, vectors = np.linalg.eigh(matrix)
    variances, loadings = variances[::-1].clip(0), vectors.T[::-1]
    largest = np.abs(loadings).round(9).argmax(axis=1)  # Rounded, so that ties fall one way
    loadings = loadings * np.sign(loadings[np.arange(len(names)), largest])[:, None]
    return np.column_stack([np.sqrt(variances), variances / (variances.sum() or np.nan), loadings])


def _with_scores(
    table: Table,
    run: Run,
    names: list[str],
    labels: list[str],
    moments: Moments,
    loadings: np.ndarray,
    scale: bool,
) -> Table:
    weights = loadings / np.sqrt(np.diag(moments.covariance())) if scale else loadings
    schema = pa.schema([*table.schema, *((label, pa.float64()) for label in labels)])

    def batches() -> Iterator[pa.Table]:
        for rows in run.batches(table):
            scores = weights @ (to_matrix(rows, names) - moments.means[:, :1])
            yield pa.Table.from_arrays([*rows.columns, *map(from_floats, scores)], schema=schema)

    return run.store(batches(), schema).grouped_as(table)


def _result(
    table: Table, run: Run, labels: dict[str, pa.Array], names: list[str], values: np.ndarray
) -> Table:
    rows = pa.Table.from_arrays([*labels.values(), *map(from_floats, values.T)], [*labels, *names])
    return replace(run.store([rows], rows.schema), last_groups=table.groups)

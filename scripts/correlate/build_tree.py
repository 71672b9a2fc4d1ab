"""Cluster a matrix. Features with no defined value are left out, but samples never are."""

import logging
from itertools import compress
from pathlib import Path

import numpy as np

from tilewise.correlate.cluster.hclust import condense, hclust
from tilewise.correlate.cluster.newick import to_newick
from tilewise.correlate.measures import MEASURES
from tilewise.correlate.store.matrix import Matrix
from tilewise.correlate.store.trees import write_merges
from tilewise.io.tsv import write_tsv
from tilewise.runtime.errors import InputError, counted, quoted, some
from tilewise.runtime.job import run

log = logging.getLogger("tilewise")


def build_tree(
    matrix: Path,
    method: str,
    linkage: str,
    between: str,
    merges: Path,
    newick: Path,
    leaves: Path,
    left_out: Path,
) -> None:
    source, measure = Matrix(matrix), MEASURES[method]
    names, undefined = source.ids, []
    reason = "too few values" if measure.is_distance else "constant, or too few values"
    if (values := _condensed(source, names)) is None:
        diagonal = np.concatenate(
            [rows[:, at].diagonal().copy() for at, rows in source.placed_rows()]
        )
        undefined = list(compress(source.ids, np.isnan(diagonal)))
        names = list(compress(source.ids, ~np.isnan(diagonal)))
    if undefined:
        examples = some([quoted(name) for name in undefined])
        listed = f"{counted(len(undefined), between[:-1])} ({reason}): {examples}"
        if between == "samples" or len(names) < 2:
            raise InputError(
                f"{matrix}: no tree, as {method} is undefined for {listed}; "
                "remove those from the input, or list columns under ignore_columns"
            )
        log.warning(f"left out of the tree {listed}; see {left_out}")
        values = _condensed(source, names)
    if values is None:
        raise _undefined_pairs(source, names, method, between)

    tree = hclust(measure.to_distances(values), linkage)
    write_merges(merges, tree)
    newick.write_text(to_newick(tree, names), encoding="utf-8")
    write_tsv(leaves, ["leaf", "id"], enumerate(names, start=1))
    write_tsv(left_out, ["id", "reason"], ((name, reason) for name in undefined))


def _condensed(matrix: Matrix, ids: list[str]) -> np.ndarray | None:
    """Return the upper triangle between these ids, or None if any of it is NA."""
    rows = (row for _, rows in matrix.placed_rows(ids, upper=True) for row in rows)
    values = condense(rows, len(ids))
    return None if np.isnan(values.sum()) else values


def _undefined_pairs(matrix: Matrix, ids: list[str], method: str, between: str) -> InputError:
    total, examples = 0, list[str]()
    for place, rows in matrix.placed_rows(ids):
        undefined = np.triu(np.isnan(rows), place.start)
        total += int(undefined.sum())
        for i, j in np.argwhere(undefined)[: 8 - len(examples)]:
            examples.append(f"{quoted(ids[place.start + i])} with {quoted(ids[j])}")
    cause = "" if MEASURES[method].is_distance else ", or one is constant on those"
    return InputError(
        f"{matrix.path}: no tree, as {method} is undefined for {counted(total, 'pair')} that share "
        f"fewer than min_overlap values{cause}: {some(examples, total)}; "
        f"remove the {between} with most values missing, or lower min_overlap"
    )


if __name__ == "__main__":
    run(build_tree)

"""Step 4: the matrix becomes a tree."""

import logging
from itertools import compress
from math import isqrt
from pathlib import Path

import fastcluster
import numpy as np

from tilewise.correlate.hclust import Tree
from tilewise.correlate.matrix import Matrix
from tilewise.correlate.methods import LINKAGES, METHODS
from tilewise.correlate.newick import to_newick
from tilewise.errors import InputError, counted, quoted, some
from tilewise.tsv import write_tsv

log = logging.getLogger(__name__)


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
    """Cluster a matrix. Features with no defined value are left out; samples are never dropped."""
    source = Matrix(matrix)
    kept = np.ones(len(source.ids), bool)
    distances = _condensed(source, kept)
    reason = "too few values" if METHODS[method].is_distance else "constant, or too few values"
    if distances is None:
        kept = np.concatenate(
            [~np.isnan(band[:, rows].diagonal()) for rows, band in source.bands()]
        )
    names, undefined = list(compress(source.ids, kept)), list(compress(source.ids, ~kept))
    if undefined:
        examples = some([quoted(name) for name in undefined])
        listed = f"{counted(len(undefined), between[:-1])} ({reason}): {examples}"
        if between == "samples" or len(names) < 2:
            raise InputError(
                f"{matrix}: no tree, as {method} is undefined for {listed}; "
                "remove those from the input, or list columns under ignore_columns"
            )
        log.warning(f"warning: left out of the tree {listed}; see {left_out}")
        distances = _condensed(source, kept)
    if distances is None:
        raise _undefined_pairs(source, kept, method, between)

    if not METHODS[method].is_distance:
        np.subtract(1, distances, out=distances)
    tree = hclust(distances, linkage)
    tree.write(merges)
    newick.write_text(to_newick(tree, names), encoding="utf-8")
    write_tsv(leaves, ["leaf", "id"], enumerate(names, start=1))
    write_tsv(left_out, ["id", "reason"], ((name, reason) for name in undefined))


def hclust(distances: np.ndarray, linkage: str) -> Tree:
    """Cluster condensed distances, which are overwritten."""
    how = LINKAGES[linkage]
    if how.via_roots:
        np.sqrt(distances, out=distances)
    # `fastcluster.linkage` copies the distances even when told not to, so call what it wraps.
    leaves = isqrt(2 * len(distances)) + 1
    steps = np.empty((leaves - 1, 4))
    fastcluster.linkage_wrap(leaves, distances, steps, fastcluster.mthidx[how.fastcluster_name])
    heights = steps[:, 2] ** 2 if how.via_roots else steps[:, 2]
    return Tree.from_linkage(steps[:, :2].astype(int).tolist(), heights.tolist())


def _condensed(matrix: Matrix, kept: np.ndarray) -> np.ndarray | None:
    """The upper triangle of the kept vectors, row by row; None if any of it is NA."""
    count = int(kept.sum())
    values, filled, done = np.empty(count * (count - 1) // 2), 0, 0
    for rows, band in matrix.bands(upper=True):
        part = band if kept.all() else band[np.ix_(kept[rows], kept)]
        if np.isnan(part[:, done:].sum()):
            return None
        for row in part:
            done += 1
            values[filled : filled + count - done] = row[done:]
            filled += count - done
    return values


def _undefined_pairs(matrix: Matrix, kept: np.ndarray, method: str, between: str) -> InputError:
    total, examples = 0, list[str]()
    for rows, band in matrix.bands():
        undefined = np.triu(np.isnan(band) & kept & kept[rows, None], rows.start)
        total += int(undefined.sum())
        for i, j in np.argwhere(undefined)[: 8 - len(examples)]:
            examples.append(f"{quoted(matrix.ids[rows.start + i])} with {quoted(matrix.ids[j])}")
    cause = "" if METHODS[method].is_distance else ", or one is constant on those"
    return InputError(
        f"{matrix.path}: no tree, as {method} is undefined for {counted(total, 'pair')} that share "
        f"fewer than min_overlap values{cause}: {some(examples, total)}; "
        f"remove the {between} with most values missing, or lower min_overlap"
    )

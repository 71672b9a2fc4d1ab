"""Draw the matrix in a tree's order, with its cuts and the annotations."""

from pathlib import Path

import numpy as np

from tilewise.correlate.measures import MEASURES
from tilewise.correlate.read.annotations import read_annotations
from tilewise.correlate.report.heatmap import draw_tree_heatmap, ordered_cells
from tilewise.correlate.store.matrix import Matrix
from tilewise.correlate.store.trees import read_merges
from tilewise.io.rounded import read_columns
from tilewise.io.tsv import read_tsv
from tilewise.runtime.job import run


def draw_heatmap(
    matrix: Path,
    merges: Path,
    clusters: Path,
    values: Path,
    annotations: list[Path],
    method: str,
    title: str,
    heatmap: Path,
) -> None:
    tree, table, described = read_merges(merges), read_tsv(clusters), read_columns(values)
    known = read_annotations(next(iter(annotations), None), described["id"], described.get("study"))
    cuts = {int(key[1:]): np.array(table[key], int) - 1 for key in list(table)[2:]}
    cells = ordered_cells(Matrix(matrix).placed_rows(table["id"]), tree.order())
    measure = MEASURES[method]
    draw_tree_heatmap(heatmap, title, tree, table["id"], cells, measure, cuts, known.usable)


if __name__ == "__main__":
    run(draw_heatmap)

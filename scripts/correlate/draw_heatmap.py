"""Draw the matrix in a tree's order, with its cuts, the groups and the annotations."""

from pathlib import Path

from tilewise.correlate.interpret.agreement import among
from tilewise.correlate.measures import MEASURES
from tilewise.correlate.read.annotations import annotate
from tilewise.correlate.read.settings import SurvivalSettings
from tilewise.correlate.report.groups import ShownGroups
from tilewise.correlate.report.heatmap import draw_tree_heatmap, ordered_cells
from tilewise.correlate.store.cuts import cuts_in
from tilewise.correlate.store.matrix import Matrix
from tilewise.correlate.store.trees import read_merges
from tilewise.io.tsv import read_tsv
from tilewise.runtime.job import run


def draw_heatmap(
    matrix: Path,
    merges: Path,
    clusters: Path,
    values: Path,
    groups: Path,
    annotations: list[Path],
    survival: SurvivalSettings,
    seed: int,
    method: str,
    title: str,
    heatmap: Path,
) -> None:
    tree, table = read_merges(merges), read_tsv(clusters)
    known = annotate(values, annotations, survival)
    shown = ShownGroups.read(groups, known.usable, seed)
    ranked = [test.annotation for test in shown.telling] or known.usable
    own = shown.found.groups[among(shown.ids, table["id"])]
    cells = ordered_cells(Matrix(matrix).placed_rows(table["id"]), tree.order())
    measure, cuts = MEASURES[method], cuts_in(table)
    draw_tree_heatmap(heatmap, title, tree, table["id"], cells, measure, cuts, own, ranked)


if __name__ == "__main__":
    run(draw_heatmap)

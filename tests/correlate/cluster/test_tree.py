import numpy as np
import pytest
from matplotlib.image import imread
from scipy.cluster.hierarchy import cut_tree, linkage

from helpers import upper
from scripts.correlate.draw_heatmap import draw_heatmap
from tilewise.correlate.cluster.newick import to_newick
from tilewise.correlate.cluster.tree import Tree
from tilewise.correlate.read.settings import SurvivalSettings
from tilewise.correlate.report import heatmap
from tilewise.correlate.store import matrix
from tilewise.runtime.errors import InputError


def test_newick_halves_the_heights_and_quotes_names():
    tree = Tree([(-1, -3), (-2, 1)], [1.0, 4.0])
    assert to_newick(tree, ["a_1", "b", "it's"]) == "(b:2.0,('a_1':0.5,'it''s':0.5):1.5);\n"


def test_a_matrix_read_a_few_rows_at_a_time_gives_the_clusters_of_scipy(pipeline, rng, monkeypatch):
    monkeypatch.setattr(matrix, "_READ_VALUES", 400)
    values = rng.normal(size=(60, 20))
    values[[0, 31, 59]] = 1
    found = pipeline(values, between="features", blocks=4).clusters("pearson", "average")
    steps = linkage(1 - upper(np.corrcoef(np.delete(values, [0, 31, 59], axis=0))), "average")
    assert (found.iloc[:, 2:] == cut_tree(steps, range(2, 9)) + 1).all(axis=None)


def test_more_clusters_than_leaves_are_refused(pipeline, rng):
    with pytest.raises(InputError, match="4 members cannot be cut into 5 clusters"):
        pipeline(rng.normal(size=(9, 4)), clusters=[2, 5]).tree("pearson")


def test_heatmap_cells_are_means_in_the_given_order(pipeline, rng, monkeypatch):
    monkeypatch.setattr(heatmap, "_MAX_CELLS", 2)
    run = pipeline(rng.normal(size=(9, 5)))
    rows = matrix.Matrix(run.matrix_file("pearson")).placed_rows(["s1", "s2", "s4", "s5"])
    cells, names = heatmap.ordered_cells(rows, [2, 0, 3, 1]), ["s4", "s1", "s5", "s2"]
    ordered = run.matrix("pearson").loc[names, names].to_numpy()
    np.testing.assert_allclose(cells, ordered.reshape(2, 2, 2, 2).mean(axis=(1, 3)))


def test_awkward_names_survive_every_file(pipeline, tmp_path):
    (tmp_path / "in.csv").write_text(
        'g,"a\tb","$\\bad{$","é ""x"", y"\nx,1,2,4\ny,2,1,3\nz,5,7,1\n'
    )
    run = pipeline(tmp_path / "in.csv")
    assert list(run.clusters("pearson").id) == ["a\tb", "$\\bad{$", 'é "x", y']
    folder = run.tree("pearson")
    inputs = run.matrix_file("pearson"), folder / "merges.tsv", folder / "clusters.tsv"
    draw_heatmap(
        *inputs,
        run.values_file(),
        run.groups_file(),
        [],
        SurvivalSettings(),
        1,
        "pearson",
        "$\\bad{$",
        folder / "heatmap.png",
    )
    assert imread(folder / "heatmap.png").std() > 0.1

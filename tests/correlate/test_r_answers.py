"""From CSV to clusters, against R."""

import shutil
import subprocess

import numpy as np
import pytest

from helpers import ANSWERS, ROOT, assert_close, read_table, upper
from tilewise.correlate.cluster.hclust import hclust
from tilewise.correlate.cluster.linkages import LINKAGES
from tilewise.correlate.measures import MEASURES
from tilewise.correlate.store.trees import read_merges

INPUTS = ["continuous", "counts", "missing", "offset", "duplicates"]
KEY = ["input", "metric", "method"]
PAIRS = read_table(ANSWERS / "pairs.csv").groupby("input")
MERGES = read_table(ANSWERS / "merges.csv").groupby(KEY)
CUTS = read_table(ANSWERS / "cuts.csv").set_index(KEY)
TIED = read_table(ANSWERS / "ties.csv").set_index(KEY)["tied"]
UNTIED = list(TIED.index[~TIED])


def assert_same_tree(tree, key):
    merges = MERGES.get_group(key)
    assert tree.merges == list(zip(merges.a, merges.b, strict=True))
    np.testing.assert_allclose(tree.heights, merges.height, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("method", MEASURES)
@pytest.mark.parametrize("name", INPUTS)
def test_every_value_and_untied_tree(pipeline, name, method):
    run = pipeline(ANSWERS / f"input_{name}.csv", blocks=3)
    matrix = run.matrix(method).to_numpy()
    assert_close(method, upper(matrix), PAIRS.get_group(name)[method])
    assert (matrix == matrix.T).all()
    assert (matrix.diagonal() == (method != "euclidean")).all()
    assert method == "euclidean" or np.abs(matrix).max() <= 1

    for key in (key for key in UNTIED if key[:2] == (name, method)):
        folder = run.tree(method, key[2])
        assert_same_tree(read_merges(folder / "merges.tsv"), key)
        clusters = read_table(folder / "clusters.tsv")
        found = {"order": np.argsort(clusters.order) + 1} | {
            f"k{k}": clusters[f"k{k}"] for k in range(2, 7)
        }
        assert {name: " ".join(map(str, column)) for name, column in found.items()} == dict(
            CUTS.loc[key]
        )


def test_linkage_on_the_distances_of_r():
    assert len(UNTIED) == 96
    for name, method, linkage in UNTIED:
        values = PAIRS.get_group(name)[method].to_numpy(copy=True)
        tree = hclust(values if method == "euclidean" else 1 - values, linkage)
        assert_same_tree(tree, (name, method, linkage))


@pytest.mark.parametrize("name", INPUTS)
def test_blocks_change_no_value_and_no_cluster_even_under_ties(pipeline, name):
    first, *others = (pipeline(ANSWERS / f"input_{name}.csv", blocks=k) for k in (1, 2, 3, 7))
    for method in MEASURES:
        expected = {linkage: first.clusters(method, linkage) for linkage in LINKAGES}
        for other in others:
            np.testing.assert_allclose(
                other.matrix(method), first.matrix(method), rtol=0, atol=1e-12
            )
            for linkage in LINKAGES:
                assert other.clusters(method, linkage).equals(expected[linkage])


def split_by_label(run, labels):
    clusters = run.clusters("pearson")
    assert list(clusters.id) == list(labels.iloc[:, 0])
    return clusters.groupby(["k2", labels.iloc[:, 1]]).size().to_dict()


def test_golub_splits_25_and_13(pipeline):
    run = pipeline(ROOT / "config/example/golub.csv.gz", top_variable=1000)
    labels = read_table(ROOT / "config/example/golub_labels.csv")
    assert split_by_label(run, labels) == {(1, "ALL"): 25, (2, "ALL"): 2, (2, "AML"): 11}


def test_all_splits_95_and_33(pipeline, tmp_path):
    export = ["Rscript", ROOT / "tests/data/export_all.R"]
    if not shutil.which("Rscript") or subprocess.run(export, cwd=tmp_path).returncode:
        pytest.skip("needs R with Bioconductor's ALL (Debian: r-bioc-all)")
    run = pipeline(tmp_path / "ALL.csv", top_variable=1000)
    labels = read_table(tmp_path / "ALL_labels.csv", dtype=str)
    assert split_by_label(run, labels) == {(1, "B"): 95, (2, "T"): 33}

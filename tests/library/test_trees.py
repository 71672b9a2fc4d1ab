import re

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import tilewise
from helpers import read_table, write_matrix
from tilewise.correlate.cluster.linkages import LINKAGES


@pytest.mark.parametrize("linkage", LINKAGES)
def test_the_tree_is_that_of_a_job(pipeline, rng, tmp_path, linkage):
    path = write_matrix(tmp_path / "in.csv", rng.normal(size=(30, 14)))
    d = tilewise.distances(tilewise.read_matrix(path))
    before, tree, folder = (
        d.copy(),
        tilewise.hclust(d, linkage),
        pipeline(path).tree("pearson", linkage),
    )
    expected = read_table(folder / "clusters.tsv").set_index("id")
    assert tree.cut(4).to_dict() == expected.k4.to_dict()
    assert [*tree.labels[tree.order]] == [*expected.sort_values("order").index]
    assert tree.newick() == (folder / "tree.nwk").read_text() and d.equals(before)


def test_the_linkage_is_scipys_from_either_form_of_the_distances(rng):
    condensed = pdist(rng.normal(size=(25, 4)))
    expected, kept = hierarchy.linkage(condensed, "ward"), condensed.copy()
    for given in condensed, squareform(condensed), np.asfortranarray(squareform(condensed)):
        tree = tilewise.hclust(given, "ward.D2")
        np.testing.assert_allclose(tree.linkage, expected)
        assert (tree.order == hierarchy.leaves_list(tree.linkage)).all()
        assert (tree.cut(5) == hierarchy.cut_tree(expected, 5).ravel() + 1).all()
    assert (condensed == kept).all()


@pytest.mark.parametrize(
    ("d", "words"),
    [
        (np.ones((3, 5)), "d has the shape (3, 5)"),
        (np.ones(4), "d has the shape (4,)"),
        ([[0]], "between two or more"),
        ([[1, 0.5], [0.5, 1]], "for correlations, give 1 - r"),
        ([[0, 1], [2, 0]], "row 0, column 1: found 1, but d must be symmetric"),
        ([1, -1, 2], "entry 1: found -1, but a distance cannot be negative"),
        (
            pd.DataFrame([[0, np.nan], [np.nan, 0]], [*"ab"], [*"ab"]),
            "row 'a', column 'b': found nan",
        ),
    ],
)
def test_what_is_not_a_distance_is_refused(d, words):
    with pytest.raises(tilewise.InputError, match=re.escape(words)):
        tilewise.hclust(d)


def test_labels_may_be_on_either_side():
    for side in "index", "columns":
        tree = tilewise.hclust(pd.DataFrame(1 - np.eye(2), **{side: ["a", "b"]}))
        assert tree.cut(2).to_dict() == {"a": 1, "b": 2}


def test_a_bad_linkage_or_k_is_refused():
    with pytest.raises(tilewise.InputError, match=r"did you mean 'ward\.D'"):
        tilewise.hclust([1, 2, 3], "ward")
    with pytest.raises(tilewise.InputError, match="from 1 to 3"):
        tilewise.hclust([1, 2, 3]).cut(4)

"""The behaviour that each folder of tests/data/cases describes."""

import numpy as np
import pyarrow.parquet as pq
import pytest

from helpers import CASES, assert_close, read_table, upper
from scripts.correlate.draw_heatmap import draw_heatmap
from tilewise.correlate.measures import MEASURES
from tilewise.correlate.read.settings import SurvivalSettings
from tilewise.runtime.errors import InputError


@pytest.fixture
def case(pipeline):
    return lambda name, **settings: pipeline(next((CASES / name).glob("input.csv*")), **settings)


@pytest.mark.parametrize("blocks", [1, 3])
@pytest.mark.parametrize("name", sorted(path.parent.name for path in CASES.glob("*/expected.csv")))
def test_values(case, name, blocks):
    run, expected = (
        case(name, blocks=blocks, min_overlap=1),
        read_table(CASES / name / "expected.csv"),
    )
    for method in MEASURES:
        assert_close(method, upper(run.matrix(method)), expected[method])


def test_cancellation(case):
    distances = case("cancellation").matrix("euclidean")
    assert (distances.s1.s2, distances.s3.s4) == (2**-20, 0)


@pytest.mark.parametrize("name", ["centroid_inversion", "ward_variants"])
def test_trees(case, name):
    run = case(name)
    for linkage, expected in read_table(CASES / name / "expected_euclidean_tree.csv").groupby(
        "method"
    ):
        merges = read_table(run.tree("euclidean", linkage) / "merges.tsv")
        np.testing.assert_allclose(merges, expected[["a", "b", "height"]], rtol=1e-12)


def test_an_inversion_is_cut_by_merge_order(case):
    clusters = case("centroid_inversion").clusters("euclidean", "centroid")
    assert list(clusters) == ["id", "order", "k2", "k3", "k4"]
    assert list(clusters.k3) == [1, 1, 2, 3]


def test_a_constant_sample_is_null_and_stops_the_tree(case):
    run = case("constant_vector")
    assert pq.read_table(run.matrix_file("kendall"))["s5"].null_count == 7
    with pytest.raises(InputError, match=r"pearson is undefined for 1 sample \(constant.*: 's5';"):
        run.tree("pearson")
    assert len(run.clusters("euclidean")) == 7


def test_a_constant_feature_is_left_out_and_listed(case, caplog):
    run = case("constant_vector", between="features")
    folder = run.tree("spearman")
    assert run.matrix("spearman").g4.isna().all()
    assert list(read_table(folder / "left_out.tsv").id) == ["g4"]
    assert list(read_table(folder / "clusters.tsv").id) == [f"g{i}" for i in range(1, 13) if i != 4]
    assert "'g4'" in caplog.text


def test_a_deep_tree_is_ordered_written_and_drawn(case):
    run = case("deep_tree")
    folder = run.tree("euclidean", "single")
    newick = np.frombuffer((folder / "tree.nwk").read_bytes(), np.uint8)
    assert np.cumsum((newick == ord("(")) * 1 - (newick == ord(")"))).max() == 1499
    assert sorted(read_table(folder / "clusters.tsv").order) == list(range(1, 1501))
    inputs = run.matrix_file("euclidean"), folder / "merges.tsv", folder / "clusters.tsv"
    draw_heatmap(
        *inputs,
        run.values_file(),
        run.groups_file(),
        [],
        SurvivalSettings(),
        1,
        "euclidean",
        "deep",
        folder / "heatmap.png",
    )
    assert (folder / "heatmap.png").read_bytes().startswith(b"\x89PNG")


def test_ids_stay_text_and_repeated_features_are_kept(case, caplog):
    run = case("duplicate_ids")
    ids = ["01005", "1005", "1E5", "NA", "TCGA-A1-01", "pt 7 (relapse)", "a:b's"]
    assert list(run.matrix("pearson")) == list(run.clusters("pearson").id) == ids
    assert "repeats 2 feature ids ('TP53', '1-Mar')" in caplog.text
    newick = (run.tree("pearson") / "tree.nwk").read_text()
    assert "'pt 7 (relapse)':" in newick and "'a:b''s':" in newick

    features = case("duplicate_ids", between="features").clusters("pearson").id
    assert list(features) == ["TP53", "TP53.1", "1-Mar", "1-Mar.1", "2-Sep", "NA", "nan", "007"]


def test_log_of_zero(case):
    with pytest.raises(InputError, match=r"line 4, row 'g3', column 's2': '-Inf' .*log2\(x \+ 1\)"):
        case("log_of_zero")


@pytest.mark.parametrize("method", MEASURES)
def test_pairs_without_overlap_are_named(case, method):
    run = case("no_overlap", blocks=2)
    assert np.isnan(upper(run.matrix(method))).nonzero()[0].tolist() == [0, 4]
    with pytest.raises(InputError, match=r"2 pairs .*: 's1' with 's2', 's2' with 's3';"):
        run.tree(method)


def test_over_65536_states_its_needs_before_computing(case):
    needs = r"65,537 features make 2,147,516,416 pairs, .* 5\d\.\d GB of disk .* 17\.2 GB of memory"
    with pytest.raises(InputError, match=needs + ".*max_vectors"):
        case("over_65536", between="features")


def test_tied_distances_give_exactly_k_clusters_numbered_as_cutree(case):
    cuts = list(range(1, 17))
    clusters = case("tied_distances", clusters=cuts).clusters("euclidean", "complete")
    for k in cuts:
        assert list(clusters[f"k{k}"].unique()) == list(range(1, k + 1))
    again = case("tied_distances", clusters=cuts, blocks=7).clusters("euclidean", "complete")
    assert again.equals(clusters)

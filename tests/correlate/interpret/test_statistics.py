"""The statistical tests, markers and checks of samples, against scipy and R."""

import shutil
import subprocess

import numpy as np
import pytest
from scipy import stats

from helpers import read_table
from scripts.correlate import find_markers as markers
from scripts.correlate.find_neighbours import find_neighbours
from tilewise.correlate.cluster.partitions import adjusted_rand
from tilewise.correlate.interpret import independence
from tilewise.correlate.interpret.false_discovery import q_values
from tilewise.correlate.interpret.independence import RARE, of_categories, of_numbers
from tilewise.correlate.report.suspects import list_suspects


def test_tables_agree_with_scipy(rng):
    for _ in range(50):
        small, large = rng.integers(1, 12, (2, 2)), rng.integers(10, 40, (3, 4))
        assert of_categories(small, 1)[1] == pytest.approx(stats.fisher_exact(small).pvalue)
        expected = stats.chi2_contingency(large).pvalue, stats.contingency.association(large)
        assert of_categories(large, 1) == ("chi-squared test", *map(pytest.approx, expected))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_a_sparse_table_agrees_with_fisher_test_in_r():
    script = "cat(fisher.test(matrix(c(5,1,0, 2,3,1, 0,2,4, 1,0,1), 4, byrow=TRUE))$p.value)"
    exact = float(subprocess.check_output(["Rscript", "-e", script]))
    name, p, _ = of_categories(np.array([[5, 1, 0], [2, 3, 1], [0, 0, 0], [0, 2, 4], [1, 0, 1]]), 1)
    assert "random tables" in name and p == pytest.approx(exact, abs=4 * (exact / 9999) ** 0.5)


def test_no_table_is_drawn_for_a_p_value_that_is_surely_below_the_floor(rng, monkeypatch):
    """The bound is held to the exact p-value, summed over every table with the same margins."""
    monkeypatch.setattr(independence, "_random_rarities", lambda *_: np.full(999, np.inf))
    bounded = 0
    for _ in range(60):
        table = np.array([rng.multinomial(12, share) for share in rng.dirichlet([0.3] * 3, 2)])
        if table.any(axis=0).all() and of_categories(table, 1)[1] == RARE:
            tops = [top for top in np.ndindex(*table.sum(axis=0) + 1) if sum(top) == 12]
            chances = stats.multivariate_hypergeom(table.sum(axis=0), 12).pmf([table[0], *tops])
            assert chances[1:][chances[1:] <= chances[0] * (1 + 1e-7)].sum() < RARE
            bounded += 1
    assert bounded


def test_kruskal_wallis_and_q_values_agree_with_scipy(rng):
    values, clusters = rng.integers(9, size=60).astype(float), rng.choice([0, 2, 3], 60)
    expected = stats.kruskal(*(values[clusters == c] for c in (0, 2, 3)))
    _, p, strength = of_numbers(values, clusters)
    assert (p, strength**2 * 59) == pytest.approx((expected.pvalue, expected.statistic))
    p = rng.random(40) ** 3
    np.testing.assert_allclose(
        q_values(np.r_[np.nan, p]), [np.nan, *stats.false_discovery_control(p)]
    )


def test_adjusted_rand_is_that_of_r_for_golub():
    clusters, classes = np.repeat([0, 1], [25, 13]), np.repeat([0, 1], [27, 11])
    assert adjusted_rand(clusters, classes) == pytest.approx(0.7927, abs=5e-5)


def test_markers_agree_with_scipy_over_blocks_gaps_and_a_large_mean(pipeline, rng, monkeypatch):
    monkeypatch.setattr(markers.Cohort.read, "__defaults__", (100,))
    values = rng.normal(size=(60, 36)) + rng.normal(size=(60, 3))[:, np.arange(36) % 3] + 1e7
    values[rng.random(values.shape) < 0.1] = np.nan
    values[0, :12] = np.nan
    run = pipeline(values, blocks=3, clusters=[2, 3])
    folder = run.tree("pearson")
    markers.find_markers(run.blocks, folder / "clusters.tsv", folder / "markers.tsv")
    table, cuts = read_table(folder / "markers.tsv"), read_table(folder / "clusters.tsv")
    assert len(table) == 5 * 60
    for (k, cluster), found in table.groupby(["k", "cluster"]):
        rows, inside = values[found.feature.str[1:].astype(int) - 1], cuts[f"k{k}"] == cluster
        test = stats.ttest_ind(rows.T[inside], rows.T[~inside], equal_var=False, nan_policy="omit")
        expected = [test.statistic, test.pvalue, stats.false_discovery_control(test.pvalue)]
        np.testing.assert_allclose(found[["t", "p_value", "q_value"]].T, expected, rtol=1e-4)
        assert ((found.direction == "higher") == (found.t > 0)).all()
    described = read_table(run.values_file())
    np.testing.assert_allclose(described.sd, np.nanstd(values, axis=0, ddof=1), rtol=1e-5)


@pytest.mark.parametrize("method", ["pearson", "euclidean"])
def test_faulty_samples_are_named_and_a_small_group_is_not(pipeline, rng, method):
    values = rng.normal(size=(300, 40)) + rng.normal(7, 2, (300, 1))
    values[:, 35:] += rng.normal(0, 2, (300, 1))
    values[:, 1] = values[:, 0] + rng.normal(0, 0.1, 300)
    values[:, 2] = rng.permutation(values[:, 2])
    values[:120, 3] = np.nan
    run = pipeline(values)
    find_neighbours(run.matrix_file(method), method, run.folder / method / "neighbours.tsv")
    assert {name: fault for name, fault, _ in list_suspects(run.values_file(), [method])} == {
        "s1": "near-duplicate",
        "s2": "near-duplicate",
        "s3": "outlier",
        "s4": "many missing values",
    }


def test_triplicates_are_no_near_duplicates(pipeline, rng):
    run = pipeline(np.repeat(rng.normal(size=(200, 2)), 3, axis=1) + rng.normal(0, 0.05, (200, 6)))
    find_neighbours(run.matrix_file("pearson"), "pearson", run.folder / "pearson/neighbours.tsv")
    assert list_suspects(run.values_file(), ["pearson"]) == []

"""Networks against the whole matrix from pandas, and tests and q-values from scipy."""

import json
import os
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from scipy import stats

from helpers import Pipeline, slow_matrix, write_matrix
from scripts.correlate.screen_tile import screen_tile
from scripts.correlate.write_edges import write_edges
from tilewise.correlate.network import merge, panels, selection, significance, tile
from tilewise.correlate.network.selection import Selection
from tilewise.runtime.errors import InputError

METHODS = ["pearson", "spearman", "kendall"]
TESTS = {
    "pearson": stats.pearsonr,
    "spearman": stats.spearmanr,
    "kendall": lambda x, y: stats.kendalltau(x, y, method="asymptotic"),
}
XENA = Path(os.environ.get("TILEWISE_DATA", ""), "expression/real/xena_KIRC_miRNA_GA_gene.gz")


@pytest.fixture
def network(tmp_path_factory):
    """Runs the steps on a file or on genes by samples, and gives the folder of results."""

    def network(source, method="pearson", top_k=None, min_abs=None, **settings):
        folder = tmp_path_factory.mktemp("network")
        path = source if isinstance(source, Path) else write_matrix(folder / "in.csv", source)
        run = Pipeline(folder, path, network={"top_k": top_k, "min_abs": min_abs}, **settings)
        kept, files = Selection(top_k, min_abs), [list(b.paths) for b in run.cohort.blocks]
        has_tiles = run.job["blocks"] != "auto"
        for i, j in run.layout.tiles if has_tiles else []:
            stem = run.layout.tile_name(i, j)
            outputs = folder / f"{stem}.edges.parquet", folder / f"{stem}.counts.parquet"
            how = run.layout.vectors, method, run.min_overlap, kept
            screen_tile("a", files[i], files[j], *how, *outputs, 2)
        outputs = (folder / name for name in ["edges.parquet", "edges.tsv", "summary.json"])
        write_edges(
            "a", run.blocks, [folder] * has_tiles, method, run.min_overlap, kept, *outputs, 2
        )
        return folder

    return network


@pytest.fixture
def small_steps(monkeypatch):
    monkeypatch.setattr(panels, "PANEL_VECTORS", 7)
    monkeypatch.setattr(tile, "_SPARE_EDGES", 50)
    monkeypatch.setattr(merge, "_SPARE_EDGES", 0)


def edges_in(folder):
    """With the nodes as numbers from 0."""
    edges = pd.read_parquet(folder / "edges.parquet")
    for end in "source", "target":
        edges[end] = edges[end].str[1:].astype(int) - 1
    return edges


def genes(rng, kind, count=48, samples=24):
    values = rng.normal(size=(count, 2)) @ rng.normal(size=(2, samples))
    values += rng.normal(size=values.shape)
    if "ties" in kind:
        values = np.floor(np.exp(values / 3))
    if "gaps" in kind:
        values[rng.random(values.shape) < rng.choice([0, 0.05, 0.5], (count, 1))] = np.nan
    if "copies" in kind:
        values[::3], values[4], values[7], values[10] = values[0], -values[0], 0.1, np.nan
    return values + (1e9 if "offset" in kind else 0)


def brute_force(matrix, top_k, min_abs=0):
    sizes = np.abs(matrix).round(12)
    np.fill_diagonal(sizes, np.nan)
    return [
        (source, target)
        for source, row in enumerate(sizes)
        for target in np.argsort(-row, kind="stable")[:top_k]
        if row[target] >= min_abs
    ]


def assert_edges(edges, matrix, expected):
    assert list(zip(edges.source, edges.target, strict=True)) == expected
    np.testing.assert_allclose(edges.value, matrix[edges.source, edges.target], rtol=0, atol=1e-12)


@pytest.mark.parametrize("kind", ["plain", "ties", "gaps offset", "copies", "ties gaps copies"])
@pytest.mark.parametrize("method", METHODS)
def test_top_k_is_brute_force(network, rng, small_steps, method, kind):
    values = genes(rng, kind, count=36)
    matrix = slow_matrix(method, values.T, min_overlap=10)
    for blocks, top_k, min_abs in (1, 5, None), (2, 1, None), (5, 4, 0.5), (3, 99, None):
        edges = edges_in(network(values, method, top_k, min_abs, blocks=blocks))
        assert_edges(edges, matrix, brute_force(matrix, top_k, min_abs or 0))


@pytest.mark.parametrize("method", METHODS)
def test_min_abs_keeps_each_pair_once_and_its_own_value(network, rng, small_steps, method):
    values = genes(rng, "plain", samples=5)  # So that rank correlations of exactly 0.8 occur
    expected = [(i, j) for i, j in brute_force(slow_matrix(method, values.T), None, 0.8) if i < j]
    edges = edges_in(network(values, method, min_abs=0.8, blocks=3))
    assert sorted(zip(edges.source, edges.target, strict=True)) == sorted(expected)
    assert list(edges["rank"]) == list(range(1, len(expected) + 1))


@pytest.mark.parametrize(("count", "samples"), [(1300, 60), (40, 2100)])
def test_differences_too_small_for_single_precision(network, rng, count, samples):
    values = rng.normal(size=samples) + 3e-3 * rng.normal(size=(count, samples))
    values[::2] = rng.normal(size=(count // 2, samples))
    matrix = np.corrcoef(values)
    assert_edges(edges_in(network(values, top_k=7)), matrix, brute_force(matrix, 7))


def test_between_samples(network, rng):
    values = genes(rng, "plain")
    matrix = np.corrcoef(values.T)
    edges = edges_in(network(values, top_k=3, between="samples", blocks=2))
    assert_edges(edges, matrix, brute_force(matrix, 3))


@pytest.mark.parametrize("kind", ["plain", "ties", "ties gaps"])
@pytest.mark.parametrize("method", METHODS)
def test_p_and_q_values(network, rng, method, kind):
    values, p = genes(rng, kind, count=60, samples=30), {}
    for i, j in combinations(range(len(values)), 2):
        x, y = values[[i, j]][:, ~np.isnan(values[i] + values[j])]
        if len(x) >= 10 and np.ptp(x) and np.ptp(y):
            p[i, j] = TESTS[method](x, y).pvalue, len(x)
    exact = pd.DataFrame(p.values(), pd.MultiIndex.from_tuples(p), ["p", "overlap"])
    exact["q"] = stats.false_discovery_control(exact.p)
    for top_k, excess in (3, 1.25), (59, 1 + 1e-9):
        folder = network(values, method, top_k, blocks=2)
        edges = edges_in(folder)
        expected = exact.loc[list(map(tuple, np.sort(edges[["source", "target"]])))]
        assert json.loads((folder / "summary.json").read_text())["tested"] == len(exact)
        assert list(edges.overlap) == list(expected.overlap)
        np.testing.assert_allclose(edges.p_value, expected.p, rtol=1e-9, atol=1e-50)
        ratios = (edges.q_value.to_numpy() + 1e-50) / (expected.q.to_numpy() + 1e-50)
        assert ratios.min() > 1 - 1e-9
        assert ratios.max() < (min(excess, 1.01) if "gaps" not in kind else excess)


def test_the_bound_on_the_deviate_is_never_above_it():
    overlaps, values = np.meshgrid([*range(3, 60), 500, 50_000], 1 - np.logspace(-14, -1e-4, 500))
    p = 2 * stats.t.sf(values * np.sqrt((overlaps - 2) / (1 - values**2)), overlaps - 2)
    assert (2 * stats.norm.sf(significance.least_deviates(values, overlaps)) >= p * 0.999999).all()


def test_the_edge_list_has_each_pair_once_and_keeps_ids(network, rng, tmp_path):
    ids = ['a"b', "=1+1", "x,y", "é", *(f"g{i}" for i in range(8))]
    pd.DataFrame(genes(rng, "plain", 12), ids).add_prefix("s").to_csv(tmp_path / "in.csv")
    folder = network(tmp_path / "in.csv", top_k=3)
    table = pd.read_parquet(folder / "edges.parquet")
    listed = pd.read_csv(folder / "edges.tsv", sep="\t")
    assert str(pq.read_schema(folder / "edges.parquet").field("source").type) == "string"
    assert list(table.source) == list(np.repeat(ids, 3))
    once = table.drop_duplicates("rank").sort_values("rank")
    assert len(listed) == len(once) < len(table)
    assert [{*row} for row in listed.values[:, :2]] == [{*row} for row in once.values[:, :2]]
    np.testing.assert_allclose(listed.iloc[:, 2:], once.iloc[:, 2:], rtol=1e-12)


def test_no_edges(network, rng):
    for values in genes(rng, "plain"), np.ones((5, 12)):
        folder = network(values, min_abs=1)
        assert pd.read_parquet(folder / "edges.parquet").shape == (0, 7)
        assert (folder / "edges.tsv").read_text().startswith("source\ttarget\tvalue")


@pytest.mark.parametrize("blocks", [1, 8])
def test_too_many_edges_are_refused(network, rng, monkeypatch, small_steps, blocks):
    monkeypatch.setattr(selection, "MAX_EDGES", 100)
    with pytest.raises(InputError, match="keeps more than the limit of 100 edges; raise it"):
        network(genes(rng, "plain"), min_abs=0.01, blocks=blocks)
    with pytest.raises(InputError, match="lower it to 2,"):
        Selection(3, None).check_size(48, 24)


@pytest.mark.skipif(not XENA.exists(), reason="needs the Xena file in $TILEWISE_DATA")
@pytest.mark.parametrize("method", METHODS)
def test_the_top_edges_of_a_sparse_file_are_no_artefacts(network, method):
    folder = network(XENA, method, top_k=10)
    listed = pd.read_csv(folder / "edges.tsv", sep="\t")
    perfect = listed[(listed.value.abs() > 1 - 1e-9) & (listed.overlap < 30)]
    assert listed.overlap.min() >= 10
    assert listed.overlap.head(100).min() >= 50
    assert perfect["rank"].min() > 300
    assert json.loads((folder / "summary.json").read_text())["fragile"] == len(perfect)

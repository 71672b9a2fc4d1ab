"""Networks through Snakemake."""

import pandas as pd
import pytest

from helpers import run_workflow, write_matrix


def test_a_network_of_features_and_its_reruns(tmp_path, rng):
    path = write_matrix(tmp_path / "in.csv", rng.normal(size=(30, 12)))
    path.write_text(path.read_text().replace("\ng", "\n<script>"))
    job = {"input": "in.csv", "methods": ["pearson", "kendall"], "network": {"top_k": 2}}
    run = run_workflow(tmp_path, {"my net": job})
    assert run.rules.count("write_edges") == 2 and "of features" in run.terminal
    results = tmp_path / "results/correlate/my net"
    assert len(pd.read_parquet(results / "kendall/edges.parquet")) == 60
    assert not list(results.rglob("matrix.parquet"))
    page = (results / "report.html").read_text()
    assert "&lt;script&gt;" in page and "<script>" not in page
    assert run_workflow(tmp_path, {"my net": job}).rules == []

    whole = pd.read_parquet(results / "kendall/edges.parquet")
    job |= {"blocks": 2}
    assert run_workflow(tmp_path, {"my net": job}).rules.count("screen_tile") == 6
    assert pd.read_parquet(results / "kendall/edges.parquet").equals(whole)

    job |= {"network": {"top_k": 3}}
    assert "split_matrix" not in run_workflow(tmp_path, {"my net": job}).rules
    assert len(pd.read_parquet(results / "pearson/edges.parquet")) == 90

    job = {"input": "in.csv", "between": "features", "clusters": [2], "resamples": 10}
    assert "write_report" in run_workflow(tmp_path, {"my net": job}).rules
    job |= {"network": {"min_abs": 0.5}}
    assert "report_network" in run_workflow(tmp_path, {"my net": job}).rules


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"network": {"top_k": 2}, "methods": ["euclidean"]}, "a.methods: a network is made of"),
        ({"network": {}}, "a.network: nothing says which edges to keep"),
        ({"network": {"top_k": 2}}, "needs vectors of 3 values or more"),
    ],
)
def test_refusals(tmp_path, rng, settings, words):
    write_matrix(tmp_path / "in.csv", rng.normal(size=(30, 2)))
    assert words in run_workflow(tmp_path, {"a": {"input": "in.csv", **settings}}).error

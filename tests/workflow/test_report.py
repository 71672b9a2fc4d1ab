"""The report from the real workflow, and in a real browser."""

import html
import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from helpers import ROOT, read_table, run_workflow, write_matrix

RESULTS = "results/correlate/a"
NAMES = ["<script>", "=1+1", "<script>alert(1)</script>", '"><img src=x>', "{{ 7 * 7 }}"]


def text_of(folder, name="a"):
    page = (folder / "results/correlate" / name / "report.html").read_text()
    return " ".join(html.unescape(re.sub("<[^>]*>", "", page.partition("<body>")[2])).split())


def cohort(rng, groups):
    values = rng.normal(size=(80, len(groups))) + rng.normal(size=(80, 9))[:, groups]
    return pd.DataFrame(values).add_prefix("s").add_prefix("g", axis=0)


def test_all_shows_the_b_and_t_split(tmp_path):
    export = ["Rscript", ROOT / "tests/data/export_all.R"]
    if not shutil.which("Rscript") or subprocess.run(export, cwd=tmp_path).returncode:
        pytest.skip("needs R with Bioconductor's ALL (Debian: r-bioc-all)")
    job = {"input": "ALL.csv", "annotations": "ALL_labels.csv", "top_variable": 1000}
    assert run_workflow(tmp_path, {"a": job}).rules
    text = text_of(tmp_path)
    assert "The 128 samples fall into 2 groups, of 95 and 33 samples" in text
    assert "closely match lineage" in text and "“B” in 95 of 95; cluster 2 has “T” in 33 of" in text
    table = read_table(tmp_path / RESULTS / "tables/cross_tables.tsv")
    assert list(table[table.annotation == "lineage"].value) == [95, 0, 0, 33]

    # On every probe the clusters overlap, but the page still shows the cut that has the split.
    assert run_workflow(tmp_path, {"a": job | {"top_variable": None}}).rules
    text = text_of(tmp_path)
    assert "3 clusters that overlap" in text and "closely match lineage" in text


def test_new_annotations_rerun_only_the_heatmap_and_the_page(tmp_path, rng):
    cohort(rng, np.arange(12) % 2).to_csv(tmp_path / "in.csv")
    job, labels = {"input": "in.csv"}, tmp_path / "-my labels.csv"
    assert run_workflow(tmp_path, {"a": job}).rules
    shutil.rmtree(tmp_path / "results/cache")
    job["annotations"] = labels.name
    for time, name in (2, "arm"), (1, "leg"):
        labels.write_text(f"id,{name}\n" + "".join(f"s{i},{'xy'[i % 2]}\n" for i in range(1, 13)))
        os.utime(labels, (time, time))
        assert run_workflow(tmp_path, {"a": job}).rules == ["draw_heatmap", "write_report"]
        assert f"closely match {name}" in text_of(tmp_path)
    assert "without a row there: s0." in text_of(tmp_path)
    assert "without a sample: s12." in text_of(tmp_path)

    def contents():
        files = (tmp_path / RESULTS).rglob("*")
        return {path: path.read_bytes() for path in files if path.is_file()}

    first = contents()
    shutil.rmtree(tmp_path / "results")
    assert run_workflow(tmp_path, {"a": job}).rules and contents() == first


def test_the_page_says_when_clusters_follow_the_study(tmp_path, rng):
    whole = cohort(rng, np.arange(24) % 2)
    whole.iloc[:, :12].to_csv(tmp_path / "x.csv")
    whole.iloc[:, 12:].to_csv(tmp_path / "y.csv")
    whole.iloc[:, 12:].add(rng.normal(0, 4, 80), axis=0).to_csv(tmp_path / "z.csv")
    jobs = {name: {"input": ["x.csv", f"{name}.csv"], "clusters": [2, 3]} for name in "yz"}
    assert run_workflow(tmp_path, jobs).rules
    assert "follow the study" not in text_of(tmp_path, "y")
    assert "merely follow the study" in text_of(tmp_path, "z")


def test_tiny_inputs_features_and_no_structure(tmp_path, rng):
    values = rng.normal(size=(30, 20))
    values[4] = 1
    write_matrix(tmp_path / "in.csv", values)
    write_matrix(tmp_path / "two.csv", values[:, :2])
    (tmp_path / "labels.csv").write_text("id,arm\ns1,x\ns2,y\n")
    both = {"annotations": "labels.csv", "methods": ["pearson", "euclidean"]}
    jobs = {
        "two": {"input": "two.csv", **both},
        "genes": {"input": "in.csv", "between": "features", **both},
        "whole": {"input": "in.csv", "clusters": [1], "annotations": "labels.csv"},
    }
    assert run_workflow(tmp_path, jobs).rules
    assert "at least 6 samples, and there are 2" in text_of(tmp_path, "two")
    assert "none was asked for" in text_of(tmp_path, "whole")
    text = text_of(tmp_path, "genes")
    assert "no evidence of distinct groups among these 29 features" in text
    assert "labels.csv is not used" in text and "Samples to check" not in text


def in_chromium(page, folder):
    """The page's DOM once loaded, its console's messages, and the URLs that it asked for."""
    log = folder / "network.json"
    options = [
        *("--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={folder / 'profile'}"),
        *("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"),
        *("--enable-logging=stderr", f"--log-net-log={log}", "--dump-dom"),
    ]
    done = subprocess.run(
        ["chromium", *options, page.as_uri()], capture_output=True, text=True, timeout=120
    )
    events = [line for line in log.read_text().splitlines() if '"initiator":"null"' in line]
    messages = [line for line in done.stderr.splitlines() if "CONSOLE" in line]
    return done.stdout, messages, re.findall(r'"url":"([^"]*)"', "".join(events))


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_in_a_browser_names_stay_text_and_nothing_is_fetched(tmp_path, rng):
    values = cohort(rng, np.arange(12) % 2)
    values.columns = [*NAMES, *values.columns[len(NAMES) :]]
    values.index = [f"<b>{name}" for name in values.index]
    values.to_csv(tmp_path / "in.csv")
    pd.DataFrame({"=<i>": NAMES[:2] * 6}, values.columns).to_csv(tmp_path / "labels.csv")
    assert run_workflow(tmp_path, {"a": {"input": "in.csv", "annotations": "labels.csv"}}).rules

    dom, messages, requests = in_chromium(tmp_path / RESULTS / "report.html", tmp_path)
    assert (messages, requests) == ([], [])
    assert all(f"<td>{html.escape(name, quote=False)}</td>" in dom for name in NAMES)
    assert "<script" not in dom and "<i>" not in dom and "<b>g" not in dom
    assert dom.count("<img") == dom.count('<img src="data:image/png') == 2
    table = read_table(tmp_path / RESULTS / "tables/cross_tables.tsv")
    assert set(table.annotation) == {"'=<i>"} and set(table.row) == {"<script>", "'=1+1"}

    # The check can fail. The name is never looked up, as the options above resolve none.
    (tmp_path / "bad.html").write_text('<img src="http://x.invalid/"><script>nothing()</script>')
    _, messages, requests = in_chromium(tmp_path / "bad.html", tmp_path)
    assert messages and "http://x.invalid/" in requests

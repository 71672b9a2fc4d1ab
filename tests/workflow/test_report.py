"""The report from the real workflow, and in a real browser."""

import html
import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from helpers import ROOT, read_table, run_tilewise, run_workflow, write_matrix
from scripts.correlate.draw_heatmap import draw_heatmap
from tilewise.correlate.read.settings import SurvivalSettings
from tilewise.correlate.report import heatmap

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
    job = {"input": "ALL.csv", "annotations": "ALL_labels.csv"}
    assert run_workflow(tmp_path, {"a": job}).rules
    text = text_of(tmp_path)
    assert "The 128 samples fall into 2 groups, of 95 and 33 samples" in text
    assert "closely match lineage" in text and "“B” in 95 of 95; group 2 has “T” in 33 of" in text
    table = read_table(tmp_path / RESULTS / "tables/group_cross_tables.tsv")
    lineage = table.query("k == 2 and annotation == 'lineage'")
    assert list(lineage.value) == [95, 0, 0, 33]


@pytest.mark.slow
def test_new_annotations_rerun_only_the_heatmap_and_the_page(tmp_path, rng):
    cohort(rng, np.arange(12) % 2).to_csv(tmp_path / "in.csv")
    job, labels = {"input": "in.csv"}, tmp_path / "-my labels.csv"
    assert run_workflow(tmp_path, {"a": job}).rules
    shutil.rmtree(tmp_path / "results/cache")
    job["annotations"] = labels.name
    for time, name in (2, "arm"), (1, "leg"):
        labels.write_text(f"id,{name}\n" + "".join(f"s{i},{'xy'[i % 2]}\n" for i in range(1, 13)))
        os.utime(labels, (time, time))
        assert run_workflow(tmp_path, {"a": job}).rules == [
            "draw_figures",
            "draw_heatmap",
            "write_report",
        ]
        assert f"closely match {name}" in text_of(tmp_path)
    assert "without a row there: s0." in text_of(tmp_path)
    assert "without a sample: s12." in text_of(tmp_path)

    def contents():
        files = (tmp_path / RESULTS).rglob("*")
        return {path: path.read_bytes() for path in files if path.is_file()}

    first = contents()
    shutil.rmtree(tmp_path / "results")
    assert run_workflow(tmp_path, {"a": job}).rules and contents() == first


@pytest.mark.slow
def test_the_page_says_when_clusters_follow_the_study(tmp_path, rng):
    whole = cohort(rng, np.arange(24) % 2)
    whole.iloc[:, :12].to_csv(tmp_path / "x.csv")
    whole.iloc[:, 12:].to_csv(tmp_path / "y.csv")
    whole.iloc[:, 12:].add(rng.normal(0, 4, 80), axis=0).to_csv(tmp_path / "z.csv")
    jobs = {name: {"input": ["x.csv", f"{name}.csv"], "clusters": [2, 3]} for name in "yz"}
    assert run_workflow(tmp_path, jobs).rules
    assert "follow the study" not in text_of(tmp_path, "y")
    assert "follow, and divide further, the study" in text_of(tmp_path, "z")


def test_counts_whose_groups_follow_a_plate_and_the_library_size(tmp_path, rng):
    plates = np.arange(30) % 2
    means = np.exp(cohort(rng, plates) + rng.normal(5, 1, (80, 1))) * (1 + 9 * plates)
    means.transform(rng.poisson).to_csv(tmp_path / "in.csv")
    labels = pd.DataFrame(rng.normal(size=(30, 9)), means.columns).add_prefix("noise")
    labels.assign(Plate=plates).to_csv(tmp_path / "labels.csv")
    run = run_tilewise(
        tmp_path, {"correlate": {"a": {"input": "in.csv", "annotations": "labels.csv"}}}
    )
    for line in (
        "values: raw counts; TMM and log2 CPM",
        "2 groups of samples: 15 (clear), 15 (clear)",
        "the groups merely follow 'Plate', so they may not be biology",
        "the groups merely follow the library size, so",
    ):
        assert line in run.terminal
    assert "The groups merely follow 'Plate'" in text_of(tmp_path)
    assert "Values: raw counts; TMM" in text_of(tmp_path)
    assert pd.read_parquet(tmp_path / RESULTS / "prepared.parquet").shape == (80, 31)


def test_the_heatmap_draws_the_most_associated_annotations(pipeline, rng, monkeypatch):
    run = pipeline(cohort(rng, np.arange(30) % 2).to_numpy())
    labels = pd.DataFrame(rng.normal(size=(30, 12)), run.cohort.ids).add_prefix("noise")
    labels.assign(arm=np.arange(30) % 2).to_csv(run.folder / "labels.csv")
    drawn, tree = [], run.tree("pearson")
    monkeypatch.setattr(heatmap, "draw_bars", lambda axes, bars, *_: drawn.extend(dict(bars)))
    files = tree / "merges.tsv", tree / "clusters.tsv", run.values_file(), run.groups_file()
    shown = (
        [run.folder / "labels.csv"],
        SurvivalSettings(),
        1,
        "pearson",
        "title",
        tree / "heatmap.png",
    )
    draw_heatmap(run.matrix_file("pearson"), *files, *shown)
    assert drawn[7:9] == ["groups", "arm"] and len(drawn) == 7 + 1 + 8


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
    assert "no evidence of groups among these 30 features" in text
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
    assert dom.count("<img") == dom.count('<img src="data:image/') == 5
    table = read_table(tmp_path / RESULTS / "tables/cross_tables.tsv")
    assert set(table.annotation) == {"'=<i>"} and set(table.row) == {"<script>", "'=1+1"}

    # The check can fail. The name is never looked up, as the options above resolve none.
    (tmp_path / "bad.html").write_text('<img src="http://x.invalid/"><script>nothing()</script>')
    _, messages, requests = in_chromium(tmp_path / "bad.html", tmp_path)
    assert messages and "http://x.invalid/" in requests


def test_a_matrix_brings_its_own_annotations_and_symbols(tmp_path, rng):
    arms = np.arange(16) % 2
    frame = cohort(rng, arms)
    lines = [f"#1.3\n{len(frame)}\t16\t1\t1", "\t".join(["id", "gene_symbol", *frame])]
    lines.append("\t".join(["=arm", "na", *(f"arm {arm}" for arm in arms)]))
    lines += ["\t".join([name, f"=S{name}", *map(str, row)]) for name, row in frame.iterrows()]
    (tmp_path / "in.gct").write_text("\n".join(lines))
    jobs = {"a": {"input": "in.gct"}, "b": {"input": "in.gct", "network": {"top_k": 1}}}
    assert run_workflow(tmp_path, jobs).rules
    assert "closely match =arm" in text_of(tmp_path)
    assert [*read_table(tmp_path / RESULTS / "annotations.tsv")] == ["id", "'=arm"]
    markers = read_table(tmp_path / RESULTS / "markers.tsv")
    assert (markers.symbol == "'=S" + markers.id).all()
    assert f"=S{markers.id[0]}" in text_of(tmp_path)
    edges = read_table(tmp_path / "results/correlate/b/pearson/edges.tsv")
    assert (edges.target_symbol == "'=S" + edges.target).all()

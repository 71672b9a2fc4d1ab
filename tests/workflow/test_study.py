"""One config, from a matrix and a clinical sheet to the tables and figures of a paper."""

import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import tilewise
from helpers import read_table, run_tilewise, run_workflow
from tilewise.correlate.report.colours import COLOURS

JOB = {
    "input": "counts.csv",
    "annotations": "sheet.csv",
    "samples": {"kind": "tumour"},
    "batch": {"column": "plate", "keep": "sex"},
    "survival": {"adjust": "age"},
    "gene_sets": "sets.gmt",
    "assign": {"one": "one.tsv", "in rows": "rows.csv"},
}
GROUPS = np.repeat([0, 1, 2, 0], [30, 20, 14, 6])


def write_study(folder, rng):
    logs = rng.normal(5, 1.5, (400, 1)) + rng.normal(0, 0.3, (400, 70))
    logs += 2 * (np.arange(400)[:, None] // 30 == GROUPS)
    counts = pd.DataFrame(
        rng.poisson(np.exp(logs + rng.normal(0, 0.7, (400, 2))[:, np.arange(70) % 2]))
    )
    counts = counts.add_prefix("s").add_prefix("<g", axis=0)
    counts.to_csv(folder / "counts.csv")
    other = pd.DataFrame(logs, counts.index, counts.columns)[::-2]
    other[["s35"]].to_csv(folder / "one.tsv", sep="\t")
    other.T[::5].to_csv(folder / "rows.csv")
    sheet = pd.DataFrame(index=counts.columns).assign(
        kind=["tumour"] * 64 + ["normal"] * 6,
        plate=np.arange(70) % 2,
        sex=rng.choice(["F", "M & \x01"], 70),
        age=rng.integers(30, 90, 70),
        OS_MONTHS=rng.exponential(np.array([50, 8, 50])[GROUPS]).round(1),
        OS_STATUS=rng.choice(["1:DECEASED", "0:LIVING"], 70, p=[0.7, 0.3]),
    )
    sheet.to_csv(folder / "sheet.csv")
    sets = (f"set {i}\t\t" + "\t".join(counts.index[30 * i : 30 * i + 30]) for i in range(6))
    (folder / "sets.gmt").write_text("\n".join(sets))
    return counts, sheet


def test_a_whole_study_equals_the_library_and_an_edit_reruns_only_what_it_must(tmp_path, rng):
    counts, sheet = write_study(tmp_path, rng)
    run, results = (
        run_tilewise(tmp_path, {"correlate": {"a": JOB}}),
        tmp_path / "results/correlate/a",
    )
    for line in "kept the 64 of 70", "survival differs", "of its 180 genes match":
        assert line in run.terminal
    tumours = sheet[:64]
    prepared = tilewise.combat(tilewise.prepare(counts[tumours.index]), tumours.plate, tumours.sex)
    np.testing.assert_allclose(pd.read_parquet(results / "prepared.parquet").iloc[:, 1:], prepared)
    groups = read_table(results / "groups.tsv").set_index("id")
    assert [*groups.group] == [*GROUPS[:64] + 1]

    outcome = tumours.OS_MONTHS, tumours.OS_STATUS
    tests = [(k, *tilewise.log_rank(*outcome, groups[f"k{k}"])) for k in range(2, 9)]
    np.testing.assert_allclose(read_table(results / "tables/survival.tsv"), tests, rtol=1e-7)
    markers = tilewise.find_markers(prepared, groups.group, trend=True)
    for name, expected in {
        "tables/hazards.tsv": tilewise.cox(*outcome, groups.group, tumours[["age"]]),
        "markers.tsv": markers,
        "enrichment.tsv": tilewise.enrich(markers, tmp_path / "sets.gmt"),
    }.items():
        pd.testing.assert_frame_equal(read_table(results / name), expected, rtol=1e-6)
    assert {*read_table(results / "tables/group_associations.tsv").annotation} <= {
        *("plate", "sex", "age", "library size")
    }
    assert [*read_table(results / "assigned/one.tsv").group] == [2]
    assert [*read_table(results / "assigned/in rows.tsv").group] == [*GROUPS[::5] + 1]

    page, methods = (results / "report.html").read_text(), (results / "methods.txt").read_text()
    assert "no longer independent" in page and page.count("data:image/svg+xml") == 5
    for words in "TMM", "ComBat", "trend", "adjusted for 'age'", "sets.gmt", tilewise.__version__:
        assert words in methods
    texts = {
        path.stem: "|".join(ElementTree.parse(path).getroot().itertext())
        for path in results.glob("figures/*.svg")
    }
    assert "<g" in texts["markers"] and "M & " in texts["markers"] and "plate" in texts["batches"]
    assert "Number at risk" in texts["survival"] and "group 3 (n = 14)" in texts["components"]
    for name in "survival", "components":
        assert all(
            colour in (results / f"figures/{name}.svg").read_text() for colour in COLOURS[:3]
        )

    shutil.rmtree(tmp_path / "results/cache")
    sheet.assign(age=sheet.age + 1, new=GROUPS).to_csv(tmp_path / "sheet.csv")
    (tmp_path / "sets.gmt").write_text("only\t\t<g1")
    redrawn = ["draw_figures", "draw_heatmap", "enrich_groups", "write_report"]
    assert run_workflow(tmp_path, {"a": JOB | {"survival": {}}}).rules == redrawn
    sheet.assign(kind=["tumour"] * 60 + ["normal"] * 10).to_csv(tmp_path / "sheet.csv")
    assert run_workflow(tmp_path, {"a": JOB}, "results/correlate/a/groups.tsv").rules
    assert len(read_table(results / "groups.tsv")) == 60


def test_what_needs_groups_of_samples_is_refused_for_a_network(tmp_path, rng):
    write_study(tmp_path, rng)
    error = run_workflow(tmp_path, {"a": JOB | {"network": {"top_k": 1}}}).error
    assert "`gene_sets` is about groups of samples" in error


def test_the_kidney_cohorts_survival_is_rs(tmp_path):
    folder = Path(os.environ.get("TILEWISE_DATA", "."), "expression/real").absolute()
    has_r = (
        shutil.which("Rscript")
        and not subprocess.run(["Rscript", "-e", "library(survival)"]).returncode
    )
    if not (folder.exists() and has_r):
        pytest.skip("needs TILEWISE_DATA, and R's survival")
    sheet, age = folder / "xena_KIRC_clinicalMatrix.gz", "age_at_initial_pathologic_diagnosis"
    job = {"input": str(folder / "xena_KIRC_miRNA_GA_gene.gz"), "annotations": str(sheet)}
    assert run_workflow(tmp_path, {"a": job | {"survival": {"adjust": age}}}).rules
    results = tmp_path / "results/correlate/a"
    script = f"""library(survival)
    d <- merge(read.delim("groups.tsv"), read.delim("{sheet}"), by = 1)
    cat(sprintf("%.12g", c(survdiff(Surv(OS.time, OS) ~ k2, d)$chisq,
      exp(coef(coxph(Surv(OS.time, OS) ~ factor(group) + {age}, d))))))"""
    expected = subprocess.check_output(["Rscript", "-e", script], cwd=results, text=True).split()
    found = read_table(results / "tables/survival.tsv").chisq[0]
    hazards = read_table(results / "tables/hazards.tsv").hazard_ratio
    np.testing.assert_allclose([found, *hazards], np.array(expected, float), rtol=1e-6)

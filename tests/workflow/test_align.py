"""The real workflow, on the example's ontologies."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from helpers import ROOT, read_table, run_command, run_workflow
from tilewise.align.reference import read_reference

FILES = ["lab.ttl", "catalogue.obo", "inventory.ofn"]
PAIR = "results/align/a/lab-catalogue"


@pytest.fixture
def run(tmp_path):
    for name in FILES:
        shutil.copyfile(ROOT / "config/example" / name, tmp_path / name)
    return lambda job, *arguments: run_workflow(tmp_path, {"a": job}, *arguments, section="align")


def mappings(path):
    return [mapping[:3] for mapping in read_reference(path)]


def test_the_example_fires_every_rule_and_both_formats_agree(run, tmp_path):
    assert run({"ontologies": FILES}, "--dry-run").status == 0
    assert run({"ontologies": FILES, "subsumptions": True}).rules.count("load_ontology") == 3
    folder = tmp_path / PAIR
    assert set(read_table(folder / "removed.tsv").rule) == {
        "crisscross",
        "redundant",
        "disjointness",
    }
    assert mappings(folder / "alignment.rdf") == mappings(folder / "alignment.sssom.tsv")
    summary = read_table(tmp_path / "results/align/a/summary.tsv")
    assert summary.mappings[0] == len(mappings(folder / "alignment.rdf")) > 8


def test_a_change_reruns_only_its_pairs_and_a_bad_file_costs_only_its_own(run, tmp_path):
    assert run({"ontologies": FILES[:2]}).rules
    its_own = ["load_ontology", *["match_part"] * 2, *["merge_parts"] * 2, "summarise_batch"]
    assert run({"ontologies": FILES}).rules == its_own
    assert run({"ontologies": FILES}).rules == []
    os.utime(tmp_path / "inventory.ofn", (1, 1))
    assert run({"ontologies": FILES}).rules == its_own

    shutil.rmtree(tmp_path / "results")
    (tmp_path / "inventory.ofn").write_text("Ontology(")
    assert "inventory.ofn: cannot be read" in run({"ontologies": FILES}, "--keep-going").error
    assert (tmp_path / PAIR / "alignment.rdf").exists()
    assert not (tmp_path / "results/align/a/summary.tsv").exists()


def test_parts_give_the_same_mappings_and_a_reference_scores_them(run, tmp_path):
    job = {"source": "lab.ttl", "target": "catalogue.obo"}
    assert run(job).rules.count("match_part") == 1
    shutil.copy(tmp_path / PAIR / "alignment.sssom.tsv", tmp_path / "reference.tsv")
    for parts in 3, 2:
        changed = job | {"parts": parts, "reference": "reference.tsv"}
        assert run(changed, "--dry-run").status == 0
        assert run(changed).rules.count("match_part") == parts
        summary = read_table(tmp_path / "results/align/a/summary.tsv")
        assert (summary.parts[0], summary.f1[0]) == (parts, 1)
    assert run(changed).rules == []


def test_a_command_as_the_matcher_reruns_when_its_script_changes(run, tmp_path):
    job = {"source": "lab.ttl", "target": "catalogue.obo"}
    assert run(job).rules
    shutil.copy(tmp_path / PAIR / "alignment.rdf", tmp_path / "answer.rdf")
    job |= {"matcher": "sh 'my matcher.sh' {source} {target} {output}", "parts": 2, "retries": 0}
    (tmp_path / "my matcher.sh").write_text('cp answer.rdf "$3"')
    assert run(job).rules.count("match_part") == 2
    assert mappings(tmp_path / PAIR / "alignment.rdf") == mappings(tmp_path / "answer.rdf")
    (tmp_path / "my matcher.sh").write_text("exit 0")
    assert "wrote no alignment" in run(job, "--cores", "1").error


@pytest.mark.skipif("LOGMAP_JAR" not in os.environ, reason="LOGMAP_JAR is not set")
def test_the_real_logmap_in_a_folder_with_spaces(run, tmp_path):
    folder = shutil.copytree(tmp_path, tmp_path / "my ontolögies")
    job = {
        "source": "lab.ttl",
        "target": "inventory.ofn",
        "matcher": "logmap",
        "jar": os.environ["LOGMAP_JAR"],
    }
    assert run_workflow(folder, {"a": job}, section="align").rules
    found = mappings(folder / "results/align/a/lab-inventory/alignment.rdf")
    assert (
        "https://example.org/lab#Supplier",
        "https://example.org/inventory#Supplier",
        "=",
    ) in found


@pytest.fixture
def hostile(run, tmp_path):
    """Results for labels that would be markup or formulas, with OBO and other IRIs."""
    for name, prefix in ("a.obo", "NO:"), ("b.obo", "http://example.org/b?x&y#"):
        labels = ["</script><img src=x> {{title}}", "=1+1 sum", 'tab\\t "quote"']
        terms = (f"[Term]\nid: {prefix}{i}\nname: {label}\n" for i, label in enumerate(labels))
        (tmp_path / name).write_text("\n".join(terms))
    assert run({"source": "a.obo", "target": "b.obo", "subsumptions": True}).rules
    return tmp_path / "results/align/a"


def test_labels_stay_text(hostile):
    page = (hostile / "report.html").read_text()
    assert "<img" not in page and not re.search(r"(src|href)=\"?https?:", page)
    (pair,) = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])
    assert pair["rows"][0][-1] == "</script><img src=x> {{title}}"
    assert "\t'=1+1 sum\t" in (hostile / "a-b/alignment.sssom.tsv").read_text()
    assert mappings(hostile / "a-b/alignment.rdf") == mappings(hostile / "a-b/alignment.sssom.tsv")


@pytest.mark.skipif(not shutil.which("sssom"), reason="the sssom command is not installed")
def test_sssom_passes_its_own_check(hostile):
    for command in ["validate"], ["parse", "--output", "again.tsv"]:
        done = run_command(["sssom", *command, Path("a-b/alignment.sssom.tsv")], hostile)
        assert done.status == 0, done.terminal
    assert len(mappings(hostile / "again.tsv")) == 3  # Parsing drops a row that it cannot take.

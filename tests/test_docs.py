"""The manual holds: its configs run, its links lead somewhere, and its reference is current."""

import gzip
import os
import re
import runpy
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from helpers import ROOT, run_command, workflow_command

PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "config/README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = ROOT / "config/example"
NO_MAPPINGS = '<Alignment xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"/>'

# What the examples name, and the manual does not show
CODE = {
    "models.py": "def slope(rows): return rows.arr_delay.mean()\n"
    "def count(rows): return len(rows)\n"
    "def total(counts): return sum(counts)\n",
    "tuning.py": "def load(path): return 1\n"
    "def evaluate(v, loaded): return v['rate'], loaded / v['depth'], -1\n",
    "simulate": '#!/bin/sh\necho "$2" "$4"\n',
    "my_matcher.py": "import shutil, sys\nshutil.copy('reference.rdf', sys.argv[3])\n",
    "reference.rdf": NO_MAPPINGS,
    "cohort.csv": "",
}
ONTOLOGIES = {
    "lab.ttl": ["mouse.owl", "cmt.owl", "vendor/bfo.owl"],
    "catalogue.obo": ["human.owl", "ekaw.owl", "uberon.obo"],
    "inventory.ofn": ["edas.owl"],
}
SHORTER = {"optimize": {"evaluations": 200}, "correlate": {"resamples": 10}}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def as_config(shown, page):
    """A fragment is the steps of a job, or some of its keys."""
    if isinstance(shown, list):
        return {"tables": {"part": {"input": "flights.csv", "steps": shown}}}
    if shown.keys() <= {"correlate", "align", "tables", "optimize"}:
        return shown
    rest = {"source": "mouse.owl", "target": "human.owl"} if page.stem == "align" else {}
    return {page.stem: {"part": rest | shown}}


def write_stand_ins(folder):
    (folder / "vendor").mkdir()
    for source, names in ONTOLOGIES.items():
        for name in names:
            shutil.copyfile(EXAMPLE / source, folder / name)
    for name, text in CODE.items():
        (folder / name).write_text(text)
    (folder / "simulate").chmod(0o755)
    (folder / "model.py").write_text(blocks(ROOT / "docs/optimize.md", "python")[0])
    flights = gzip.decompress((EXAMPLE / "flights_sample.csv.gz").read_bytes())
    (folder / "flights.csv").write_bytes(flights)
    golub = pd.read_csv(EXAMPLE / "golub.csv.gz", index_col=0)[:200]
    golub.to_csv(folder / "expression.csv")
    golub.iloc[:, :20].to_csv(folder / "oncology.csv")
    golub.iloc[:, 20:].to_csv(folder / "leukaemia.tsv.gz", sep="\t")
    (10**golub).round().to_csv(folder / "counts.tsv.gz", sep="\t")
    labels = pd.read_csv(EXAMPLE / "golub_labels.csv")
    labels.to_excel(folder / "patients.xlsx", index=False)
    labels.to_csv(folder / "patients.csv", index=False)
    clinical = labels.set_axis(["id", "diagnosis"], axis=1).assign(
        sample_type="Primary Tumor", site=labels.index % 2, age=labels.index * 7 % 23 + 40
    )
    clinical = clinical.assign(**{"OS.time": labels.index * 11 % 37, "OS": labels.index % 3 % 2})
    for name in "clinical.tsv", "KIRC_clinicalMatrix.gz":
        clinical.to_csv(folder / name, sep="\t", index=False)
    for name in "other_cohort.tsv", "miRNA_GA_gene.gz":
        golub.to_csv(folder / name, sep="\t")
    (folder / "hallmark.gmt").write_text("\t".join(["first", "", *golub.index[:20]]))
    if jar := os.environ.get("LOGMAP_JAR"):
        (folder / "logmap").symlink_to(Path(jar).parent)


def every_config():
    config = {}
    for page in PAGES:
        for i, text in enumerate(blocks(page, "yaml")):
            for section, jobs in as_config(yaml.safe_load(text), page).items():
                for name, job in jobs.items():
                    shorter = SHORTER.get(section, {})
                    if "jar" not in job or "LOGMAP_JAR" in os.environ:
                        key = f"{page.parent.name} {page.stem} {i} {name}".replace(ROOT.name, "top")
                        config.setdefault(section, {})[key] = job | shorter
    return config


def test_every_config_in_the_manual_is_accepted(tmp_path):
    write_stand_ins(tmp_path)
    run = run_command(workflow_command(tmp_path, every_config(), "--dry-run"), tmp_path)
    assert run.status == 0 and "assign_cohort" in run.terminal, run.terminal


@pytest.mark.slow
def test_every_config_in_the_manual_runs(tmp_path):
    write_stand_ins(tmp_path)
    assert run_command(workflow_command(tmp_path, config := every_config()), tmp_path).rules
    reports = list(tmp_path.glob("results/*/*/report.html"))
    assert len(config) == 4 and len(reports) == sum(map(len, config.values()))


def test_the_config_reference_is_that_of_the_schema():
    page = runpy.run_path(ROOT / "docs/reference.py")["page"]()
    assert page == (ROOT / "config/README.md").read_text(), "run `make docs`"


def test_links_lead_to_a_file_and_a_heading():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                slugs = {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}
                assert anchor in slugs, (page, file, anchor)


def test_the_rule_graph_has_every_step_and_every_step_has_a_rule():
    (graph,) = blocks(ROOT / "docs/architecture.md", "mermaid")
    rules = "".join(path.read_text() for path in ROOT.glob("rules/**/*.smk"))
    scripts = {path.stem for path in ROOT.glob("scripts/*/*.py")}
    assert set(re.findall(r"\{params.launch:q\} \w+/(\w+)", rules)) == scripts
    assert set(re.findall(r"\b[a-z]+_[a-z]+\b", graph)) == scripts


def test_the_librarys_examples_run(tmp_path):
    write_stand_ins(tmp_path)
    for page in ROOT / "README.md", ROOT / "docs/library.md":
        code = "\n".join(blocks(page, "python"))
        run = run_command(
            [sys.executable, "-c", code], tmp_path, env=os.environ | {"MPLBACKEND": "agg"}
        )
        assert "import tilewise" in code and run.status == 0, run.terminal

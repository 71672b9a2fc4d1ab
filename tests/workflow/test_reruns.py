"""A change to what the user's code read reruns its job, in each section, and the run says so."""

import json
import os
import shutil
import sys

from helpers import read_table, run_tilewise, write_matrix
from searches import XY

UP_TO_DATE = "Nothing to do"
SCALE = """
from pathlib import Path
def f(rows):
    return rows * float((Path(__file__).parent / "rate.txt").read_text())
"""
MATCHER = """
import sys
from helper import CONFIDENCE
open(sys.argv[1], "w").write(f'''<rdf:RDF xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"
 xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><Alignment><map><Cell>
<entity1 rdf:resource="http://a/x"/><entity2 rdf:resource="http://b/x"/>
<relation>=</relation><measure>{CONFIDENCE}</measure></Cell></map></Alignment></rdf:RDF>''')
"""


def opening(folder, config, *arguments):
    run = run_tilewise(folder, config, *arguments)
    assert run.status == 0, run.terminal
    return run.terminal.splitlines()[0]


def test_a_table_follows_a_file_that_its_function_finds_beside_itself(tmp_path):
    for name, text in {"in.csv": "x\n1\n", "scale.py": SCALE, "rate.txt": "2"}.items():
        (tmp_path / name).write_text(text)
    config = {
        "tables": {"a": {"input": "in.csv", "steps": [{"map_reduce": {"map": "scale.py:f"}}]}}
    }
    results = tmp_path / "results/tables/a"
    assert opening(tmp_path, config) == "tables a"
    (tmp_path / "unrelated.txt").touch()
    shutil.rmtree(tmp_path / "results/cache")
    assert opening(tmp_path, config).startswith(UP_TO_DATE)

    (tmp_path / "rate.txt").write_text("3")
    line = "a: running again, since rate.txt changed"
    assert line in run_tilewise(tmp_path, config, "--dry-run").terminal
    assert opening(tmp_path, config) == line
    assert list(read_table(results / "result.tsv").x) == [3]
    inputs = json.loads((results / "provenance.json").read_text())["inputs"]
    assert [entry["path"] for entry in inputs] == ["in.csv", "scale.py", "rate.txt"]
    assert all(entry["sha256"] for entry in inputs)
    assert opening(tmp_path, config).startswith(UP_TO_DATE)

    before = (tmp_path / "in.csv").stat()
    (tmp_path / "in.csv").write_text("x\n2\n")
    os.utime(tmp_path / "in.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert opening(tmp_path, config) == "a: running again, since in.csv changed"
    assert list(read_table(results / "result.tsv").x) == [6]


def test_a_search_follows_its_commands_files_and_keeps_the_earlier_version(tmp_path):
    (tmp_path / "sim").mkdir()
    (tmp_path / "sim/rate.txt").write_text("1")
    (tmp_path / "sim/run").write_text("echo $1 >> trace.txt; echo $(cat r*.txt) $1")
    job = {"problem": {"command": "cd sim && sh run {y}", **XY}, "population": 4, "evaluations": 8}
    config, results = {"optimize": {"a": job}}, tmp_path / "results/optimize/a"
    assert opening(tmp_path, config) == "optimize a"
    job["seeds"] = [1, 2]
    assert opening(tmp_path, config) == "a: running again, since `seeds` changed"
    assert len((tmp_path / "sim/trace.txt").read_text().split()) == 16
    assert opening(tmp_path, config).startswith(UP_TO_DATE)

    (tmp_path / "sim/rate.txt").write_text("2")
    assert opening(tmp_path, config).startswith("a: running again, since sim/rate.txt changed")
    fronts = [read_table(results / f"versions/{version}/front.tsv") for version in (1, 2)]
    assert [set(front.cost) for front in fronts] == [{1}, {2}]
    assert opening(tmp_path, config).startswith(UP_TO_DATE)


def test_an_alignment_follows_a_module_that_its_matcher_imports(tmp_path):
    for side in "ab":
        owl = "<http://www.w3.org/2002/07/owl#Class>"
        (tmp_path / f"{side}.ttl").write_text(f"<http://{side}/x> a {owl} .")
    (tmp_path / "match.py").write_text(MATCHER)
    (tmp_path / "helper.py").write_text("CONFIDENCE = 0.9")
    matcher = sys.executable + " match.py {output} {source} {target}"
    job = {
        "source": "a.ttl",
        "target": "b.ttl",
        "matcher": matcher,
    }
    config = {"align": {"a": job}}
    assert opening(tmp_path, config) == "align a"
    assert opening(tmp_path, config).startswith(UP_TO_DATE)
    (tmp_path / "helper.py").write_text("CONFIDENCE = 0.85")
    assert opening(tmp_path, config) == "a: running again, since helper.py changed"
    assert "0.85" in (tmp_path / "results/align/a/a-b/alignment.rdf").read_text()


def test_a_run_names_the_setting_or_the_file_that_made_it_run(tmp_path, rng):
    write_matrix(tmp_path / "in.csv", rng.normal(size=(30, 9)))
    config = {"correlate": {name: {"input": "in.csv"} for name in "ab"}}
    made = [f"results/correlate/{name}/pearson/ward.D2/clusters.tsv" for name in "ab"]
    assert opening(tmp_path, config, *made) == "correlate a"
    config["correlate"]["b"]["clusters"] = 3
    assert opening(tmp_path, config, *made) == "b: running again, since `clusters` changed"
    (tmp_path / made[0]).unlink()
    assert opening(tmp_path, config, *made) == f"a: running again, since {made[0]} is missing"
    write_matrix(tmp_path / "in.csv", rng.normal(size=(30, 9)))
    assert opening(tmp_path, config, *made) == "a, b: running again, since in.csv changed"

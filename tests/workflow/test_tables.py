import shutil

import pandas as pd

from helpers import result_bytes, run_workflow
from table_jobs import DATA, assert_same

NAME = "my données.csv"
MODEL = [{"filter": "h = 'u' or g != 'a'"}, {"group_by": "h"}, {"lm": "y ~ g + z"}]


def run(folder, jobs, *arguments):
    return run_workflow(folder, jobs, *arguments, section="tables")


def test_jobs_share_blocks_and_rerun_to_the_same_bytes(tmp_path):
    shutil.copy(DATA / "inputs/gaps.csv", tmp_path / NAME)
    source = {"input": NAME, "blocks": 5, "parts": 2}
    jobs = {"model": source | {"steps": MODEL}}
    assert (first := run(tmp_path, jobs)).status == 0, first.terminal
    found = pd.read_csv(tmp_path / "results/tables/model/result.tsv", sep="\t")
    assert_same(found, pd.read_csv(DATA / "answers/lm_own_levels.csv"))

    jobs["a sample"] = source | {"steps": [{"sample": {"n": 9}}, {"arrange": "z"}]}
    assert (further := run(tmp_path, jobs)).status == 0, further.terminal
    assert first.rules.count("read_part") == first.rules.count("map_part") == 2
    assert further.rules == ["map_part", "map_part", "report_table", "run_steps"]

    before = result_bytes(tmp_path)
    shutil.rmtree(tmp_path / "results")
    assert run(tmp_path, jobs, "--cores", "1").status == 0
    assert result_bytes(tmp_path) == before


def test_no_result_outlives_its_function_or_input(tmp_path):
    (tmp_path / NAME).write_text("x\n1\n2\n")
    jobs = {"own": {"input": NAME, "steps": [{"within_group": "own.py:f"}]}}
    text = tmp_path / "results/tables/own/result.tsv"
    code = "def f(rows): return {} * int(open('k.txt').read()) * rows.x.sum()"
    (tmp_path / "k.txt").write_text("1")
    edits = ("own.py", code.format(1), 1), ("own.py", code.format(20), 20), ("k.txt", "10", 200)
    for file, content, factor in edits:
        (tmp_path / file).write_text(content)
        assert (done := run(tmp_path, jobs, "results/tables/own/result.tsv")).status == 0, (
            done.terminal
        )
        assert text.read_text() == f"value\n{3 * factor}\n"
    (tmp_path / NAME).write_text("x\n1\n2\n3\n4,5\n")
    assert f"tilewise error: {NAME}, line 5" in run(tmp_path, jobs).terminal
    assert not text.exists()

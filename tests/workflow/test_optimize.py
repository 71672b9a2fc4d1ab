import os
import subprocess
import time

import psutil

from helpers import ROOT, read_table, run_command, run_workflow, workflow_command
from searches import XY

SEARCH = ["merge_seeds", "report_search", "search_seed"]
# With the variable HOLD, the 30th evaluation and those after it wait in a process of their own.
MODEL = """
import os, subprocess
from shape import POWER

def evaluate(v):
    with open("calls", "a") as file:
        file.write(".")
    if "HOLD" in os.environ and os.path.getsize("calls") >= 30:
        subprocess.run("touch held; sleep 600", shell=True)
    return {"cost": v["x"], "error": (1 - v["x"]) ** POWER + v["y"]}
"""


def run(folder, job):
    return run_workflow(folder, {"my jöb": job}, section="optimize")


def kill_in_mid_run(folder, job):
    """Only Snakemake itself is killed. Nothing that it started may outlive it."""
    (folder / "calls").unlink(missing_ok=True)
    command = workflow_command(folder, {"optimize": {"my jöb": job}})
    variables = os.environ | {"HOLD": "1"}
    snakemake = subprocess.Popen(command, cwd=folder, env=variables, stderr=subprocess.DEVNULL)
    while not (folder / "held").exists():
        assert snakemake.poll() is None
        time.sleep(0.05)
    family = psutil.Process(snakemake.pid).children(recursive=True)
    snakemake.kill()
    snakemake.wait()
    deadline = time.monotonic() + 20
    while any(map(is_alive, family)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    for path in folder / "held", *folder.glob(".snakemake/locks/*"):
        path.unlink()
    (folder / "calls").unlink()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_killed_run_resumes_and_only_what_matters_reruns(tmp_path):
    (tmp_path / "model.py").write_text(MODEL)
    (tmp_path / "shape.py").write_text("POWER = 2")
    problem = {"function": "model.py:evaluate", **XY}
    job = {"problem": problem, "population": 10, "evaluations": 60}
    front, calls = tmp_path / "results/optimize/my jöb/front.tsv", tmp_path / "calls"

    kill_in_mid_run(tmp_path, job)
    assert run(tmp_path, job | {"evaluator": {"workers": 3}}).rules == SEARCH
    resumed = front.read_bytes()
    assert 31 <= calls.stat().st_size <= 40
    assert not any((tmp_path / "results/checkpoints/my jöb").iterdir())
    assert "Nothing to be done" in run(tmp_path, job | {"evaluator": {"engine": "dask"}}).terminal

    # A checkpoint is left by one version of the code, and the first version comes back, older.
    (tmp_path / "shape.py").write_text("POWER = 0.5")
    kill_in_mid_run(tmp_path, job)
    (tmp_path / "shape.py").write_text("POWER = 2")
    os.utime(tmp_path / "shape.py", (1e9, 1e9))
    assert run(tmp_path, job).rules == sorted([*SEARCH, "note_version"])
    assert calls.stat().st_size == 60 and front.read_bytes() == resumed


def test_a_function_that_always_fails_gives_one_line(tmp_path):
    (tmp_path / "model.py").write_text("def evaluate(v):\n    return v['z']")
    error = run(tmp_path, {"problem": {"function": "model.py:evaluate", **XY}}).error
    assert "model.py, line 2: KeyError: 'z'" in error


def test_a_panel_needs_only_the_cohorts_blocks(tmp_path):
    cohort = {"input": str(ROOT / "config/example/golub.csv.gz"), "top_variable": 200}
    job = {"problem": {"panel": "golub"}, "population": 20, "evaluations": 400, "seeds": [1, 2]}
    config = {"correlate": {"golub": cohort}, "optimize": {"p": job}}
    target = "results/optimize/p/front.tsv"
    command = workflow_command(tmp_path, config)
    done = run_command([*command[:3], target, *command[3:]], tmp_path)
    assert "compute_tile" not in done.rules and done.rules.count("search_seed") == 2
    front = read_table(tmp_path / target)
    assert list(front) == ["seed", "panel", "f1", "f2"] and front.f2.min() < 0.25

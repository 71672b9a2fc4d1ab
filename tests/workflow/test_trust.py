"""What every section gets: provenance, no stale result, and recovery from a kill or full disk."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest

from helpers import ROOT, result_bytes, run_command, run_workflow, workflow_command, write_matrix

ONTOLOGIES = [str(ROOT / "config/example" / name) for name in ("lab.ttl", "catalogue.obo")]
TREE = "results/correlate/a/pearson/ward.D2"
MATRIX = "results/correlate/a/spearman/matrix.parquet"


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """A config of both sections, and what an undisturbed run makes of it."""
    folder = tmp_path_factory.mktemp("référence run")
    matrix = write_matrix(folder / "in.csv", np.random.default_rng(1).normal(size=(3000, 60)))
    config = {
        "correlate": {"a": {"input": str(matrix), "methods": "spearman", "blocks": 2, "parts": 2}},
        "align": {"b": {"ontologies": ONTOLOGIES, "parts": 2}},
    }
    assert run_command(workflow_command(folder, config), folder).rules
    return config, folder


def tile_times(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("results/cache/*/*/tiles/*/*-*")}


def test_the_record_names_inputs_settings_and_software(reference):
    _, folder = reference
    record = json.loads((folder / "results/correlate/a/provenance.json").read_text())
    (checked,) = record["inputs"]
    assert checked["sha256"] == hashlib.sha256((folder / "in.csv").read_bytes()).hexdigest()
    assert record["config"]["correlate"]["a"]["linkages"] == ["ward.D2"]
    assert record["packages"]["numpy"] == np.__version__
    record = json.loads((folder / "results/align/b/provenance.json").read_text())
    assert [checked["path"] for checked in record["inputs"]] == ONTOLOGIES


def test_other_cores_rerun_nothing_and_snakemakes_report_builds(reference):
    config, folder = reference
    assert run_command(workflow_command(folder, config, "--cores", "1"), folder).rules == []
    assert run_command(workflow_command(folder, config, "--report", "r.zip"), folder).status == 0
    shutil.unpack_archive(folder / "r.zip", folder / "r")
    assert {"heatmap.png", "summary.tsv"} <= {path.name for path in (folder / "r").rglob("*")}


def test_a_run_killed_at_each_stage_ends_with_the_same_bytes(reference, tmp_path):
    config, expected = reference
    source = (expected / "in.csv").stat().st_mtime_ns, (expected / "in.csv").read_bytes()
    command, tiles = workflow_command(tmp_path, config, "--until", "write_report"), {}
    stages = (
        "parse/*",
        "split",
        "ranks/*",
        "*/tile-*",
        "*/matrix",
        "*/*/tree",
        "*/*/choice",
        "report",
    )
    for stage in stages:
        with subprocess.Popen(
            command, cwd=tmp_path, stderr=subprocess.DEVNULL, start_new_session=True
        ) as run:
            while not any(tmp_path.glob(f"logs/correlate/a/{stage}.log")):
                assert run.poll() is None
                time.sleep(0.002)
            os.killpg(run.pid, signal.SIGKILL)
        tiles = tile_times(tmp_path) if stage == "*/matrix" else tiles
        assert run_command([*command, "--unlock"], tmp_path).status == 0
    assert run_command(workflow_command(tmp_path, config), tmp_path).rules
    assert result_bytes(tmp_path) == result_bytes(expected)
    assert len(tiles) == 3 and tiles == tile_times(tmp_path)
    assert source == ((expected / "in.csv").stat().st_mtime_ns, (expected / "in.csv").read_bytes())


@pytest.fixture
def small_disk(tmp_path):
    def resize(kibibytes, *options):
        mount = ["mount", "-t", "tmpfs", "-o", ",".join([*options, f"size={kibibytes}k"])]
        return run_command([*mount, "tmpfs", tmp_path], "/").status == 0

    if not (shutil.which("mount") and resize(1000)):
        pytest.skip("cannot mount a tmpfs")
    yield lambda kibibytes: resize(kibibytes, "remount")
    subprocess.run(["umount", tmp_path], check=True)


@pytest.mark.slow
def test_a_run_that_fills_the_disk_ends_with_the_same_bytes(reference, tmp_path, small_disk):
    config, expected = reference
    command = workflow_command(tmp_path, config)
    failed = run_command(command, tmp_path)
    assert failed.status and "is full; make room" in failed.terminal

    assert small_disk(50_000)
    assert run_command([*command, "--unlock"], tmp_path).status == 0
    assert run_command([*command, MATRIX], tmp_path).rules
    tiles = tile_times(tmp_path)
    assert small_disk(shutil.disk_usage(tmp_path).used // 1024 + 100)
    assert run_command(command, tmp_path).status

    assert small_disk(50_000)
    assert run_command([*command, "--unlock"], tmp_path).status == 0
    assert run_command(command, tmp_path).rules
    assert result_bytes(tmp_path) == result_bytes(expected)
    assert len(tiles) == 3 and tiles == tile_times(tmp_path)


def test_results_of_an_earlier_input_are_set_aside(tmp_path, rng):
    write_matrix(tmp_path / "in.csv", rng.normal(size=(30, 9)))
    pearson, euclidean = f"{TREE}/merges.tsv", f"{TREE}/merges.tsv".replace("pearson", "euclidean")
    jobs = {"a": {"input": "in.csv"}}
    assert run_workflow(tmp_path, jobs, pearson).rules
    notes, old = tmp_path / TREE / "notes.txt", (tmp_path / pearson).read_bytes()
    notes.write_text("mine")
    assert run_workflow(tmp_path, jobs, euclidean).rules
    assert not (tmp_path / "results/outdated").exists()

    write_matrix(tmp_path / "in.csv", rng.normal(size=(30, 9)))
    assert "Moved 5 outdated results" in run_workflow(tmp_path, jobs, euclidean).terminal
    assert os.listdir(tmp_path / TREE) == ["notes.txt"]
    assert (tmp_path / pearson.replace("results", "results/outdated")).read_bytes() == old

    (tmp_path / "in.csv").write_text("gene,a,b\ng1,1\n")
    assert run_workflow(tmp_path, jobs, euclidean).error
    assert [p for p in (tmp_path / "results/correlate").rglob("*") if p.is_file()] == [notes]


def test_what_follows_a_new_cut_is_set_aside_and_lost_records_are_not_trusted(tmp_path, rng):
    write_matrix(tmp_path / "in.csv", rng.normal(size=(30, 9)))
    job = {"input": "in.csv", "clusters": [3]}
    assert run_workflow(tmp_path, {"a": job}).rules
    run = run_workflow(tmp_path, {"a": job | {"clusters": [2]}}, f"{TREE}/clusters.tsv")
    assert run.rules == ["cut_tree"]
    moved = {path.name for path in (tmp_path / "results/outdated").rglob("*.*")}
    assert {"markers.tsv", "heatmap.png", "report.html", "provenance.json"} <= moved
    assert not moved & {"matrix.parquet", "merges.tsv", "values.tsv", "clusters.tsv"}

    shutil.rmtree(tmp_path / ".snakemake/metadata")
    assert run_workflow(tmp_path, {"a": job | {"ignore_columns": "x"}}, f"{TREE}/merges.tsv").error
    assert not (tmp_path / TREE / "merges.tsv").exists()


def test_a_job_keeps_to_its_threads(tmp_path, rng):
    """Every job's Python loads this, and notes the pools of its libraries as it ends."""
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "end = os._exit\n"
        "def note(status):\n"
        "    import pyarrow\n"
        "    tasks = os.listdir('/proc/self/task')\n"
        "    pools = [open(f'/proc/self/task/{task}/comm').read() for task in tasks]\n"
        "    print('pools', pyarrow.cpu_count(), os.environ['OPENBLAS_NUM_THREADS'],\n"
        "          sum(name.startswith('python') for name in pools), file=sys.stderr, flush=True)\n"
        "    end(status)\n"
        "os._exit = note\n"
    )
    write_matrix(tmp_path / "in.csv", rng.normal(size=(400, 300)))
    config = {"correlate": {"a": {"input": "in.csv"}}}
    command = workflow_command(tmp_path, config, f"{TREE}/merges.tsv", "--max-threads", "1")
    run = run_command(command, tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    notes = [line for line in run.terminal.splitlines() if line.startswith("pools")]
    assert len(notes) == len(run.rules) == 3 and set(notes) == {"pools 1 1 1"}

"""Both profiles on the real SLURM of `slurm-sandbox`, which `.ci/run` starts.

TILEWISE_CLUSTER_PYTHON names an environment with the executor plugins. They are kept out of the
tests' own, since the SLURM plugin calls the controller whenever Snakemake starts.
"""

import os
import signal
import subprocess
import time

import pytest

from helpers import ROOT, result_bytes, run_command, workflow_command, write_matrix

PYTHON = os.environ.get("TILEWISE_CLUSTER_PYTHON")
ONTOLOGIES = [str(ROOT / "config/example" / name) for name in ("lab.ttl", "catalogue.obo")]
QUICK = "--seconds-between-status-checks", "1", "--latency-wait", "5", "--cores", "4"

pytestmark = pytest.mark.skipif(
    not (PYTHON and os.environ.get("SLURM_CONF")), reason="needs the SLURM sandbox"
)


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


def running_in(folder):
    jobs = (line.split("|") for line in slurm("squeue", "-h", "-t", "RUNNING", "-o", "%i|%Z"))
    return [job for job, place in jobs if place == str(folder)]


def run_and_cancel_a_job(command, folder):
    """Gives the terminal, and the state, node and command of each submission."""
    with (folder / "terminal").open("w") as terminal:
        environment = os.environ | {"PYTHONPATH": str(ROOT / "src")}
        run = subprocess.Popen(command, cwd=folder, stderr=terminal, env=environment)
    try:
        while not (running := running_in(folder)):
            assert run.poll() is None, (folder / "terminal").read_text()
            time.sleep(0.1)
        slurm("scancel", running[0])
        config = folder / "my.yaml"  # An edit that the jobs must not see
        config.write_text(config.read_text().replace("blocks: 6", "transform: log2"))
        assert run.wait(600) == 0, (folder / "terminal").read_text()
    finally:
        run.kill()
    fields = "WorkDir,State,NodeList,ReqMem,TimelimitRaw,SubmitLine"
    lines = slurm("sacct", "-X", "-n", "-P", "-S", "now-1hour", "-o", fields)
    return [line.split("|", 5)[1:] for line in lines if line.startswith(f"{folder}|")]


@pytest.fixture
def folders(tmp_path):
    local, shared = tmp_path / "local", tmp_path / "shared stüdy"
    local.mkdir(), shared.mkdir()
    return local, shared


@pytest.mark.slow
def test_slurm_uses_both_nodes_retries_and_matches_a_local_run(folders, tmp_path, rng):
    local, shared = folders
    matrix = write_matrix(tmp_path / "my dätä.csv", rng.normal(size=(200, 36)))
    config = {
        "correlate": {"a b": {"input": str(matrix), "blocks": 6}},
        "align": {"c": {"ontologies": ONTOLOGIES, "parts": 4}},
    }
    profile = "--profile", ROOT / "profiles/slurm", "--slurm-init-seconds-before-status-checks", "3"
    # Four parts of one thread each would fit on one node.
    options = *QUICK, "--set-threads", "match_part=3", "--default-resources", "slurm_partition=main"
    command = workflow_command(shared, config, *profile, *options, python=PYTHON)
    submitted = run_and_cancel_a_job(command, shared)

    def of(rule):
        return [job for job in submitted if f"{rule}:name=" in job[-1]]

    assert len(of("compute_tile")) == 6 and len(of("match_part")) == 4
    for rule in "compute_tile", "match_part":
        assert {node for _, node, *_ in of(rule)} == {"node1", "node2"}
    assert not of("cut_tree") and not of("write_provenance")
    (cancelled,) = [job for job in submitted if job[0].startswith("CANCELLED")]
    targets = cancelled[-1].split("--target-jobs")[1].split("--allowed-rules")[0]
    (again,) = [job for job in submitted if "--attempt 2" in job[-1]]
    assert sorted(targets.split()) == sorted(
        again[-1].split("--target-jobs")[1].split("--allowed")[0].split()
    )
    assert int(again[3]) > int(cancelled[3])

    assert run_command(workflow_command(local, config), local).rules
    assert result_bytes(shared) == result_bytes(local)
    assert run_command(workflow_command(shared, config), shared).rules == []


def test_the_generic_profile_retries_and_matches_a_local_run(folders):
    local, shared = folders
    config = {
        "align": {"c": {"ontologies": [*ONTOLOGIES, str(ROOT / "config/example/inventory.ofn")]}}
    }
    options = (
        "--profile",
        ROOT / "profiles/generic",
        *QUICK,
        "--default-resources",
        "partition=main",
    )
    submitted = run_and_cancel_a_job(
        workflow_command(shared, config, *options, python=PYTHON), shared
    )
    # The checksums, three ontologies together, three pairs together, and the retry
    assert len(submitted) == 4
    assert run_command(workflow_command(local, config), local).rules
    assert result_bytes(shared) == result_bytes(local)


# On its first attempt, each job says who it is, waits for the word, and meets its fate.
FATES = """
import os, pathlib, subprocess, time

def meet(rows, fate):
    note, job = pathlib.Path(f"{fate}.jobs"), os.environ["SLURM_JOB_ID"]
    with note.open("a") as file:
        print(job, file=file)
    if len(note.read_text().split()) == 1:
        while not os.path.exists("go"):
            time.sleep(0.1)
        if fate == "cancelled":
            subprocess.run(["scancel", job])
        if fate == "late":
            subprocess.run(["scontrol", "update", f"JobId={job}", "EndTime=now"])
        hoard = b"x" * (1500 * 10**6 * (fate == "greedy"))
        time.sleep(0 if fate == "finished" else 300)
    return rows
"""


def wait_for(condition, run, seconds=240):
    deadline = time.time() + seconds
    while not condition():
        assert run.poll() is None and time.time() < deadline
        time.sleep(0.2)


def start_fated_jobs(folder, fates, *options):
    """Gives the run, once each fate's job is running, and a function from fates to their jobs."""
    functions = "".join(f"def {fate}(rows): return meet(rows, '{fate}')\n" for fate in fates)
    (folder / "fates.py").write_text(FATES + functions)
    (folder / "in.csv").write_text("x\n1\n")
    jobs = {
        f: {"input": "in.csv", "steps": [{"map_reduce": {"map": f"fates.py:{f}"}}]} for f in fates
    }
    targets = "--", *(f"results/tables/{fate}/result.parquet" for fate in fates)
    command = workflow_command(folder, {"tables": jobs}, *QUICK, *options, *targets, python=PYTHON)
    environment = os.environ | {"PYTHONPATH": str(ROOT / "src")}
    with (folder / "terminal").open("w") as terminal:
        run = subprocess.Popen(
            command,
            cwd=folder,
            stderr=terminal,
            env=environment,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def attempts(fate):
        note = folder / f"{fate}.jobs"
        return note.read_text().split() if note.exists() else []

    return run, attempts


def test_jobs_that_slurm_has_forgotten_end_as_they_should(tmp_path):
    fates = "finished", "cancelled", "late", "greedy"
    options = "--profile", ROOT / "profiles/slurm", "--set-threads", "run_steps=1"
    options += "--set-resources", "run_steps:mem_mb=1200"
    run, attempts = start_fated_jobs(tmp_path, fates, *options)
    try:
        wait_for(lambda: all(map(attempts, fates)), run)
        first = [attempts(fate)[0] for fate in fates]
        run.send_signal(signal.SIGSTOP)  # So it looks again only when all four are forgotten.
        (tmp_path / "go").touch()
        wait_for(lambda: not {*first} & {*slurm("squeue", "-h", "-t", "all", "-o", "%i")}, run)
        run.send_signal(signal.SIGCONT)
        assert run.wait(300) == 0, (tmp_path / "terminal").read_text()
    finally:
        run.kill()
    states = [slurm("sacct", "-XnP", "-o", "State", "-j", job)[0].split()[0] for job in first]
    assert states[:3] == ["COMPLETED", "CANCELLED", "TIMEOUT"] and states[3] != "COMPLETED"
    assert "memory limit" in "".join(p.read_text() for p in tmp_path.rglob(f"{first[3]}.log"))
    assert [len(attempts(fate)) for fate in fates] == [1, 2, 2, 2]


def test_an_interrupted_run_of_the_generic_profile_cancels_its_jobs(tmp_path):
    run, attempts = start_fated_jobs(tmp_path, ["waiting"], "--profile", ROOT / "profiles/generic")
    try:
        wait_for(lambda: attempts("waiting"), run)
        run.send_signal(signal.SIGINT)
        assert run.wait(60) != 0
    finally:
        run.kill()
    assert attempts("waiting")[0] not in running_in(tmp_path)
    assert "Traceback" not in (tmp_path / "terminal").read_text()

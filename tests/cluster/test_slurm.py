"""Both profiles on the real SLURM of `slurm-sandbox`, which `.ci/run` starts.

TILEWISE_CLUSTER_PYTHON names an environment with the executor plugins. They are kept out of the
tests' own, since the SLURM plugin calls the controller whenever Snakemake starts.
"""

import os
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

"""Dask's workers as jobs on the real SLURM of `slurm-sandbox`, which `.ci/run` starts."""

import os
import subprocess
import time

import psutil
import pytest

from searches import Searched, listening, troubled_job
from tilewise.optimize.dispatch import Dispatcher
from tilewise.runtime.errors import InputError

pytest.importorskip("dask_jobqueue")
pytestmark = pytest.mark.skipif(not os.environ.get("SLURM_CONF"), reason="needs the SLURM sandbox")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "shared stüdy").mkdir()
    monkeypatch.chdir(tmp_path / "shared stüdy")


def on_slurm(partition):
    return {"engine": "dask", "workers": 2, "host": "127.0.0.1", "slurm": {"partition": partition}}


def own_jobs():
    lines = subprocess.check_output(["squeue", "-h", "-t", "R,PD", "-o", "%i %Z"], text=True)
    return [line.split()[0] for line in lines.splitlines() if line.endswith(os.getcwd())]


def test_workers_on_slurm_give_the_same_front_though_one_is_cancelled(monkeypatch):
    job, collect, addresses = troubled_job(), Dispatcher.collect, set()
    expected = Searched("plain", **job)

    def cancelling(self, numbers):
        if numbers.start:
            here = [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == os.getcwd()]
            addresses.update(listening(here))
            first, _ = own_jobs()
            subprocess.run(["scancel", first], check=True)
        return collect(self, numbers)

    monkeypatch.setattr(Dispatcher, "collect", cancelling)
    assert Searched(**job, evaluator=on_slurm("main")).bytes() == expected.bytes()
    assert addresses == {"127.0.0.1"}
    time.sleep(0.5)
    assert not own_jobs()
    here = [p for p in psutil.process_iter(["cwd", "cmdline"]) if p.info["cwd"] == os.getcwd()]
    workers = [p for p in here if "distributed.cli.dask_worker" in p.info["cmdline"]]
    assert not psutil.wait_procs(workers, timeout=20)[1]


def test_a_refused_submission_is_explained():
    with pytest.raises(InputError, match=r"sbatch refused.*invalid partition"):
        Searched(problem="zdt1", evaluator=on_slurm("absent"))

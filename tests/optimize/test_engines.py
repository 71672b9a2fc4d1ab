import os
import pickle
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from helpers import ROOT
from searches import XY, Searched, checked, listening, troubled_job
from tilewise.optimize import engines
from tilewise.optimize.dispatch import Dispatcher
from tilewise.optimize.engines import remote
from tilewise.optimize.engines.tasks import Assignment, Task
from tilewise.runtime.errors import InputError


@pytest.fixture
def addresses(monkeypatch):
    """Those that this process and its children listen on, in mid-run."""
    found, collect, me = set(), Dispatcher.collect, psutil.Process()

    def looking(self, numbers):
        outcomes = collect(self, numbers)
        found.update(listening([me, *me.children(recursive=True)]))
        return outcomes

    monkeypatch.setattr(Dispatcher, "collect", looking)
    return found


def evaluating_processes():
    pids = [int(pid) for pid in Path("setups").read_text().split()]
    return [
        pid for pid in pids if psutil.pid_exists(pid) and psutil.Process(pid).status() != "zombie"
    ]


def test_failures_are_recorded_and_the_run_goes_on():
    found = Searched(**troubled_job(evaluations=120, evaluator={"workers": 3}))
    table = found.evaluations
    strips = {
        "its worker died (Killed)": table.x < 0.05,
        "trouble.py, line 12: ValueError: too small": table.x.between(0.05, 0.15),
        "it gave nan for cost": table.x.between(0.15, 0.25),
        "it ran past the `timeout` of 0.5 s": table.x > 0.97,
    }
    for failure, strip in strips.items():
        assert strip.any() and list(table.failure == failure) == list(strip)
    assert list(table.cost.isna()) == list(table.failure.notna()) == list(~table.feasible)
    assert found.front.x.between(0.25, 0.97).all() and len(table) == 120
    deaths = ((table.x < 0.05) | (table.x > 0.97)).sum()
    assert len(Path("setups").read_text().split()) <= 3 + deaths
    assert not evaluating_processes() and "ValueError: too small" in found.report()[1]


@pytest.mark.parametrize("algorithm", ["nsga2", "smpso", "gde3"])
def test_the_number_of_workers_changes_nothing(algorithm):
    job = troubled_job(algorithm=algorithm, in_flight=40, evaluations=70, timeout=0.3)
    one, many = (Searched(f"w{n}", **job, evaluator={"workers": n}) for n in (2, 7))
    assert one.bytes() == many.bytes()


@pytest.mark.parametrize(("engine", "package"), [("dask", "distributed"), ("spark", "pyspark")])
def test_an_engine_changes_nothing_and_stays_on_loopback(engine, package, addresses):
    pytest.importorskip(package)
    job = troubled_job(in_flight=32)
    expected = Searched("plain", **job)
    found = Searched(**job, evaluator={"engine": engine, "workers": 3})
    assert found.bytes() == expected.bytes() and found.evaluations.failure.nunique() == 4
    assert addresses and addresses <= {"127.0.0.1", "::1"}
    time.sleep(1 if engine == "spark" else 0)
    assert not evaluating_processes()


def test_a_running_dask_scheduler(tmp_path):
    pytest.importorskip("distributed")
    from distributed import LocalCluster

    job, pages = troubled_job(), "127.0.0.1:0"
    expected = Searched("plain", **job)
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": pages}
    with LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **local) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--host", "127.0.0.1", "--dashboard-address", pages, "--no-dashboard"]
        command += ["--nthreads", "3", "--no-nanny"]
        environment = os.environ | {"PYTHONPATH": str(ROOT / "src")}
        worker = subprocess.Popen(command, cwd=tmp_path, env=environment)
        try:
            cluster.wait_for_workers(1, timeout=60)
            found = Searched(
                **job, evaluator={"engine": "dask", "address": cluster.scheduler_address}
            )
            assert worker.poll() is None and not evaluating_processes()
        finally:
            worker.kill()
            worker.wait()
    assert found.bytes() == expected.bytes() and found.timing["workers"] == 3


def test_a_cluster_dismisses_the_workers_of_a_run_that_is_gone():
    assignment = Assignment(checked(**troubled_job())[1], 1, 5, os.getcwd())
    remote.evaluate(pickle.dumps((assignment, Task([0], [[0.5, 0]], 1))), "gone", lease=60)
    assert len(evaluating_processes()) == 1
    remote.renew("gone", 0.01)
    time.sleep(0.5)
    assert not evaluating_processes()


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (
            "def load(): pass\ndef f(v, _): 1 / 0",
            "the first thus: bad.py, line 2: ZeroDivisionError",
        ),
        ("def load(): pass\ndef f(v, _): return {'cost': 1}", "a number for each of cost, error"),
        ("def load(): open('absent')\ndef f(v, _): pass", "bad.py, line 1: FileNotFoundError"),
        ("import os\ndef load(): os._exit(3)\ndef f(v, _): pass", r"not start \(exit status 3\)"),
    ],
)
def test_a_hopeless_problem_stops_with_its_first_error(code, message):
    Path("bad.py").write_text(code)
    with pytest.raises(InputError, match=message):
        Searched(problem={"function": "bad.py:f", "setup": "bad.py:load", **XY}, population=8)
    assert not any(
        path.stat().st_size for path in filter(Path.is_file, Path("job/checkpoints").iterdir())
    )


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(engines, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"pip install .*clone\[spark\]'"):
        Searched(problem="zdt1", evaluator={"engine": "spark"})

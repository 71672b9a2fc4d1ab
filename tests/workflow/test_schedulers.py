"""The commands for PBS, SGE and LSF, against stand-ins that answer as their manuals say."""

import json
import subprocess
import time
from dataclasses import dataclass

import pytest
import yte

from helpers import ROOT
from tilewise.workflow import schedulers, slurm


@dataclass
class Case:
    submitted: str
    arguments: str
    running: str
    forgotten: str
    doomed: str


CASES = {
    "pbs": Case(
        "17.head.example",
        "select=1:ncpus=4:mem=1000mb -l walltime=01:30:00",
        "job_state = R",
        "qstat: Unknown Job Id 17.head.example",
        "job_state = H\ncomment = job held, too many failed attempts to run",
    ),
    "sge": Case(
        "Maintenance on 3 May\n17",
        "-pe smp 4 ",
        "job_number: 17",
        "Following jobs do not exist: 17",
        "job_number: 17\nerror reason    1: cannot change to the directory",
    ),
    "lsf": Case(
        "Job <17> is submitted to queue <long>.",
        "rusage[mem=1000MB] -W 90",
        "RUN",
        "Job <17> is not found",
        "EXIT",
    ),
}


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Puts a program on the path, and gives the file in which it notes its arguments."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))  # No real scheduler is within reach.

    def write(command, answer, code=0):
        program, stream = tmp_path / command.split()[0], 2 if code else 1
        program.write_text(
            f'#!/bin/sh\necho "$@" > "$0.arguments"\necho "{answer}" >&{stream}\nexit {code}\n'
        )
        program.chmod(0o755)
        return tmp_path / f"{program.name}.arguments"

    return write


class Job:
    def __init__(self, name, stand_in, folder, monkeypatch):
        self.scheduler, self.case = schedulers.SCHEDULERS[name], CASES[name]
        self.stand_in, self.script, self.now = stand_in, folder / "my job.sh", time.time()
        monkeypatch.setattr(schedulers.time, "time", lambda: self.now)
        resources = {"mem_mb": 1000, "runtime": 90, "account": "lab", "partition": "long"}
        properties = json.dumps({"threads": 4, "resources": resources})
        self.script.write_text(f"#!/bin/sh\n# properties = {properties}\n")
        self.cancelled = stand_in(self.scheduler.cancel, "")
        submission = stand_in(self.scheduler.submit, self.case.submitted)
        self.ticket = schedulers.submit(self.scheduler, str(self.script))
        self.line = submission.read_text()

    def run(self, code):
        self.script.write_text(f"exit {code}")
        subprocess.run([self.line.split()[-1]], check=True)

    def status(self, answer, code=0, after=0):
        self.now += after
        self.stand_in(self.scheduler.query, answer, code)
        return schedulers.status(self.scheduler, self.ticket)


@pytest.fixture(params=CASES)
def job(request, stand_in, tmp_path, monkeypatch):
    monkeypatch.setenv("TILEWISE_SCHEDULER", request.param)
    return Job(request.param, stand_in, tmp_path, monkeypatch)


@pytest.mark.parametrize(("code", "verdict"), [(0, "success"), (3, "failed")])
def test_a_job_is_judged_by_its_own_status_however_late_that_shows(job, code, verdict):
    assert job.ticket.startswith("17")
    assert job.case.arguments in job.line and " lab -q long " in job.line
    assert job.status(job.case.running, after=10**6) == "running"
    assert [job.status(job.case.forgotten, 1, after) for after in (0, 90)] == ["running"] * 2
    job.run(code)
    assert job.status(job.case.forgotten, 1) == verdict


def test_a_job_that_was_killed_before_it_could_say_has_failed(job):
    assert [job.status(job.case.forgotten, 1, after) for after in (0, 130)] == ["running", "failed"]


def test_a_scheduler_that_is_down_fails_no_job_until_an_hour_has_passed(job):
    down = "cannot connect to the server"
    assert [job.status(down, 1, after) for after in (0, 3000)] == ["running"] * 2
    assert job.status(job.case.running) == "running"
    assert [job.status(down, 1, after) for after in (0, 3000)] == ["running"] * 2
    assert not job.cancelled.exists()
    assert job.status(down, 1, 700) == "failed" and job.cancelled.read_text().startswith("17")


def test_a_job_that_will_never_run_is_cancelled_and_has_failed(job):
    assert job.status(job.case.doomed) == "failed" and job.cancelled.read_text().startswith("17")


def test_the_profiles_cancel_program_runs_without_a_shell(job):
    profile = yte.process_yaml((ROOT / "profiles/generic/profile.yaml").read_text())
    subprocess.run([profile["cluster-generic-cancel-cmd"], job.ticket, "18@job-x"], check=True)
    assert job.cancelled.read_text().split() == [job.ticket.partition("@")[0], "18"]


def test_what_slurm_has_forgotten_is_looked_up_and_an_outage_settles_nothing(stand_in):
    ids = [*"123456"]
    stand_in("squeue", "1")
    stand_in("scontrol", "AccountingStorageType = accounting_storage/slurmdbd")
    stand_in("sacct", "2|COMPLETED\n3|CANCELLED by 0\n4|OUT_OF_MEMORY\n5|RUNNING")
    ended = {"2": "COMPLETED", "3": "CANCELLED", "4": "OUT_OF_MEMORY", "6": "LOST"}
    assert slurm.forgotten(ids) == ended
    stand_in("sacct", "no connection", 1)
    assert slurm.forgotten(ids) == {}
    stand_in("scontrol", "AccountingStorageType = accounting_storage/none")
    assert slurm.forgotten(ids) == dict.fromkeys(ids[1:], "LOST")
    stand_in("squeue", "no connection", 1)
    assert slurm.forgotten(ids) == {}

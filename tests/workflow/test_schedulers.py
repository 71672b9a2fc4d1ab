"""The commands for PBS, SGE and LSF, against stand-ins that answer as their manuals say."""

import json
import subprocess

import pytest

from tilewise.workflow import schedulers

# What `submit` prints, its arguments, and what `query` prints for a job that runs and has ended
CASES = {
    "pbs": (
        "17.head.example",
        "select=1:ncpus=4:mem=1000mb -l walltime=01:30:00",
        "job_state = R",
        "job_state = F",
    ),
    "sge": ("17", "-pe smp 4 ", "job_number: 17", "Following jobs do not exist: 17"),
    "lsf": ("Job <17> is submitted to queue <long>.", "rusage[mem=1000MB] -W 90", "RUN", "EXIT"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_job_is_submitted_watched_and_judged(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path}:/usr/bin:/bin")
    monkeypatch.setattr(schedulers.time, "sleep", lambda _: None)
    scheduler, (printed, arguments, running, ended) = schedulers.SCHEDULERS[name], CASES[name]

    def stand_in(command, answer):
        program = tmp_path / command.split()[0]
        program.write_text(f'#!/bin/sh\necho "$@" > "$0.arguments"\necho "{answer}"\n')
        program.chmod(0o755)
        return tmp_path / f"{program.name}.arguments"

    resources = {"mem_mb": 1000, "runtime": 90, "account": "lab", "partition": "long"}
    properties = json.dumps({"threads": 4, "resources": resources})
    for code, verdict in (0, "success"), (3, "failed"):
        (tmp_path / "my job.sh").write_text(f"#!/bin/sh\n# properties = {properties}\nexit {code}")
        record = stand_in(scheduler.submit, printed)
        ticket = schedulers.submit(scheduler, str(tmp_path / "my job.sh"))
        line = record.read_text()
        assert ticket.startswith("17") and arguments in line and " lab -q long " in line

        stand_in(scheduler.query, running)
        assert schedulers.status(scheduler, ticket) == "running"
        stand_in(scheduler.query, ended)
        assert schedulers.status(scheduler, ticket) == "failed"  # Killed before it could say
        subprocess.run([line.split()[-1]], check=True)
        assert schedulers.status(scheduler, ticket) == verdict

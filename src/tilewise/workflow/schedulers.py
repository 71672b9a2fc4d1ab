"""Submit, watch and cancel jobs for `profiles/generic`, which runs this module with a verb.

Schedulers differ in how long they remember a job that has ended, and in whether they will say. So
each job writes down its own exit status, and one that has left the queue without that has failed.
A shared file system may show that status late, and a scheduler may fail to answer, so neither
silence is believed at once.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path

from tilewise.runtime.errors import PREFIX

LOGS = Path("logs/cluster")
# NFS may take a file to be absent for 60 s after it was written.
_LATENCY_SECONDS, _OUTAGE_SECONDS, _QUERY_SECONDS = 120, 3600, 60


@dataclass(frozen=True)
class Scheduler:
    sign: str  # A program that tells it from those below it in the table
    submit: str
    account: str
    partition: str
    job_id: str  # A pattern for what `submit` prints
    query: str
    queued: str  # A pattern for what `query` prints while the job waits or runs,
    doomed: str  # one for a job that has failed or will never start,
    ended: str  # and one for a job that has ended either way, or is forgotten
    cancel: str


SCHEDULERS = {
    "lsf": Scheduler(
        "bsub",
        "bsub -n {threads} -R span[hosts=1] -R rusage[mem={mem_mb}MB] -W {minutes} -o {log}",
        *("-P", "-q", r"Job <(\d+)>"),
        *("bjobs -noheader -o stat", r"PEND|PROV|RUN|SUSP|WAIT|UNKWN", r"EXIT|ZOMBI"),
        *(r"DONE|is not found", "bkill"),
    ),
    "sge": Scheduler(
        "qconf",
        "qsub -terse -V -cwd -S /bin/sh -pe {parallel_environment} {threads} -j y -o {log}"
        " -l mem_free={mem_mb_per_thread}M,h_rt={clock}",
        *("-A", "-q", r"(?m)^(\d+)(;.*)?$"),
        *("qstat -j", r"job_number:", r"error reason|Job is in error state"),
        *(r"do not exist", "qdel"),
    ),
    "slurm": Scheduler(
        "sbatch",
        "sbatch --parsable -c {threads} --mem {mem_mb} -t {minutes} -o {log}",
        *("-A", "-p", r"(?m)^(\d+)(;.*)?$"),
        *("squeue -h -t all -o %T -j", r"ING\b|SUSPENDED|STOPPED|REQUEUE|HOLD"),
        r"CANCELLED|TIMEOUT|FAIL|OUT_OF_MEMORY|DEADLINE|SPECIAL_EXIT",
        *(r"COMPLETED|PREEMPTED|Invalid job id", "scancel"),
    ),
    "pbs": Scheduler(
        "qsub",
        "qsub -V -l select=1:ncpus={threads}:mem={mem_mb}mb -l walltime={clock} -j oe -o {log}",
        *("-A", "-q", r"(?m)^(\d\S*)$"),
        *("qstat -f", r"job_state = [^CFX]", r"too many failed attempts"),
        *(r"job_state = [CFX]|Unknown Job Id|Job has finished", "qdel"),
    ),
}


def find_scheduler() -> Scheduler:
    present = (name for name, scheduler in SCHEDULERS.items() if shutil.which(scheduler.sign))
    name = os.environ.get("TILEWISE_SCHEDULER") or next(present, "")
    if name not in SCHEDULERS:
        sys.exit(f"{PREFIX}found no scheduler; set TILEWISE_SCHEDULER to {' or '.join(SCHEDULERS)}")
    return SCHEDULERS[name]


def submit(scheduler: Scheduler, jobscript: str) -> str:
    """Return a ticket: the scheduler's id, and the name of the job's folder of logs."""
    line = Path(jobscript).read_text().splitlines()[1]
    job = json.loads(line.removeprefix("# properties = "))
    resources, threads = job["resources"], job["threads"]
    LOGS.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="job-", dir=LOGS)).absolute()
    script, record = shlex.quote(jobscript), shlex.quote(str(folder / "status"))
    wrapper = folder / "tilewise.sh"
    wrapper.write_text(
        f"#!/bin/sh\nTILEWISE_CORES={threads} /bin/sh {script}\necho $? > {record}\n"
    )
    wrapper.chmod(0o755)

    minutes, memory = resources["runtime"], resources["mem_mb"]
    fields = {
        "threads": threads,
        "mem_mb": memory,
        "mem_mb_per_thread": -(-memory // threads),
        "minutes": minutes,
        "clock": f"{minutes // 60:02}:{minutes % 60:02}:00",
        "parallel_environment": resources.get("parallel_environment", "smp"),
        "log": os.path.relpath(folder / "output.log"),
    }
    command = [word.format(**fields) for word in scheduler.submit.split()]
    for option, key in (scheduler.account, "account"), (scheduler.partition, "partition"):
        command += [option, str(resources[key])] if key in resources else []
    command += [*shlex.split(resources.get("submit_extra", "")), os.path.relpath(wrapper)]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if done.returncode or not (found := re.search(scheduler.job_id, done.stdout)):
        sys.exit(f"{PREFIX}{shlex.join(command)} was refused; check the account and partition")
    return f"{found[1]}@{folder.name}"


def status(scheduler: Scheduler, ticket: str) -> str:
    """Judge a job without waiting, since the others' turn comes only after it."""
    job_id, _, name = ticket.rpartition("@")
    record = (folder := LOGS / name) / "status"
    if not folder.is_dir():  # It is a job of an earlier run, whose logs have been deleted.
        return "failed"
    # To list a folder is to have NFS ask about it again.
    if record.name in os.listdir(folder) and (code := record.read_text().strip()):
        return "success" if code == "0" else "failed"
    answer, has_answered = _ask(scheduler, job_id)
    if re.search(scheduler.doomed, answer):
        state, patience = "doomed", 0.0
    elif re.search(scheduler.queued, answer):
        state, patience = "queued", inf
    elif has_answered or re.search(scheduler.ended, answer):
        state, patience = "ended", _LATENCY_SECONDS
    else:
        state, patience = "unknown", _OUTAGE_SECONDS
    if _seconds_in(state, folder) < patience:
        return "running"
    cancel(scheduler, [ticket])  # Its retry must not run beside it.
    return "failed"


def cancel(scheduler: Scheduler, tickets: list[str]) -> None:
    job_ids = [ticket.rpartition("@")[0] for ticket in tickets]
    with suppress(subprocess.TimeoutExpired):
        subprocess.run([scheduler.cancel, *job_ids], capture_output=True, timeout=_QUERY_SECONDS)


def cancel_tickets() -> None:
    """Run as `tilewise-cancel`, since Snakemake takes a program for this and not a command."""
    cancel(find_scheduler(), sys.argv[1:])


def _ask(scheduler: Scheduler, job_id: str) -> tuple[str, bool]:
    """Return what the scheduler says about a job, and whether it did so without a complaint."""
    command = [*scheduler.query.split(), job_id]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=_QUERY_SECONDS)
    except subprocess.TimeoutExpired:
        return "", False
    return done.stdout + done.stderr, not (done.returncode or done.stderr)


def _seconds_in(state: str, folder: Path) -> float:
    """Return how long a job has been seen in this state, which is noted in its folder."""
    note, now = folder / "seen", time.time()
    seen, _, since = note.read_text().partition(" ") if note.exists() else ("", "", "")
    if seen != state:
        note.write_text(f"{state} {now}")
    return now - float(since) if seen == state else 0


def main() -> None:
    verb, argument = sys.argv[1:]
    print({"submit": submit, "status": status}[verb](find_scheduler(), argument))


if __name__ == "__main__":
    main()

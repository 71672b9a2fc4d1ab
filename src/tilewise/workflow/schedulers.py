"""Submit, watch and cancel jobs for `profiles/generic`, which runs this module with a verb.

Schedulers differ in how long they remember a job that has ended, and in whether they will say. So
each job writes down its own exit status, and one that has left the queue without that has failed.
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
from dataclasses import dataclass
from pathlib import Path

from tilewise.runtime.errors import PREFIX

LOGS = Path("logs/cluster")
_LATENCY_SECONDS = 15  # For an exit status to show on this machine, or a scheduler to answer again


@dataclass(frozen=True)
class Scheduler:
    sign: str  # A program that tells it from those below it in the table
    submit: str
    account: str
    partition: str
    job_id: str  # A pattern for what `submit` prints
    query: str
    queued: str  # A pattern for what `query` prints while the job waits or runs
    cancel: str


SCHEDULERS = {
    "lsf": Scheduler(
        "bsub",
        "bsub -n {threads} -R span[hosts=1] -R rusage[mem={mem_mb}MB] -W {minutes} -o {log}",
        *("-P", "-q", r"Job <(\d+)>"),
        *("bjobs -noheader -o stat", r"PEND|PROV|RUN|SUSP|WAIT|UNKWN", "bkill"),
    ),
    "sge": Scheduler(
        "qconf",
        "qsub -terse -V -cwd -S /bin/sh -pe {parallel_environment} {threads} -j y -o {log}"
        " -l mem_free={mem_mb_per_thread}M,h_rt={clock}",
        *("-A", "-q", r"(\d+)"),
        *("qstat -j", r"job_number:", "qdel"),
    ),
    "slurm": Scheduler(
        "sbatch",
        "sbatch --parsable -c {threads} --mem {mem_mb} -t {minutes} -o {log}",
        *("-A", "-p", r"(\d+)"),
        *("squeue -h -o %T -j", r"ING\b|SUSPENDED|REQUEUE", "scancel"),
    ),
    "pbs": Scheduler(
        "qsub",
        "qsub -V -l select=1:ncpus={threads}:mem={mem_mb}mb -l walltime={clock} -j oe -o {log}",
        *("-A", "-q", r"(\S+)"),
        *("qstat -f", r"job_state = [^CFX]", "qdel"),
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
    job_id, _, folder = ticket.rpartition("@")
    record = LOGS / folder / "status"
    for wait in 0, 1, _LATENCY_SECONDS:
        time.sleep(wait)
        if record.exists() and (code := record.read_text().strip()):
            return "success" if code == "0" else "failed"
        answer = subprocess.run([*scheduler.query.split(), job_id], capture_output=True, text=True)
        if re.search(scheduler.queued, answer.stdout):
            return "running"
    return "failed"


def main() -> None:
    verb, *arguments = sys.argv[1:]
    scheduler = find_scheduler()
    if verb == "cancel":
        subprocess.run([scheduler.cancel, *(ticket.rpartition("@")[0] for ticket in arguments)])
    else:
        print({"submit": submit, "status": status}[verb](scheduler, *arguments))


if __name__ == "__main__":
    main()

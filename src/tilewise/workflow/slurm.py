"""The jobs that SLURM has forgotten, for which Snakemake's plugin would wait for ever.

The controller keeps a job for `MinJobAge` seconds after its end, and the plugin asks ever more
seldom. So it is held to asking in time, and a job that slips through is looked up in the accounts.
"""

import re
import subprocess
from collections.abc import Collection
from functools import cache
from math import inf

_FAILED = re.compile(r"CANCELLED|TIMEOUT|FAIL|OUT_OF_MEMORY|DEADLINE|PREEMPTED")
_QUERY_SECONDS = 60


@cache
def longest_pause() -> float:
    """Return the seconds between two checks within which no job is forgotten."""
    found = re.search(r"MinJobAge\s*=\s*(\d+)", _ask("scontrol", "show", "config") or "")
    return int(found[1]) / 2 if found and int(found[1]) else inf


def forgotten(job_ids: Collection[str]) -> dict[str, str]:
    """Return the state in which each forgotten job ended. It is LOST if no account has it."""
    listed = (
        _ask("squeue", "--noheader", "--all", "--states=all", "--me", "--format=%i")
        if job_ids
        else None
    )
    if listed is None or not (gone := [i for i in job_ids if i not in listed.split()]):
        return {}
    fields = "--format=JobID,State", "--jobs=" + ",".join(gone)
    accounts = _ask("sacct", "--noheader", "--parsable2", "--allocations", "--allclusters", *fields)
    if accounts is None and _keeps_accounts():
        return {}  # They are out of reach for now.
    states = dict(re.findall(r"^(\S+)\|(\w+)", accounts or "", re.MULTILINE))
    ended = {i: states.get(i, "LOST") for i in gone}
    if lost := [i for i in gone if i not in states]:
        _ask("scancel", *lost)  # Should one be alive, its retry must not run beside it.
    return {i: s for i, s in ended.items() if s in ("COMPLETED", "LOST") or _FAILED.search(s)}


def _keeps_accounts() -> bool:
    config = _ask("scontrol", "show", "config")
    return config is None or "accounting_storage/slurmdbd" in config


def _ask(*command: str) -> str | None:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=_QUERY_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else done.stdout

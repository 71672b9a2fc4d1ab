"""What this machine can give a job."""

import os
import re
import resource
from pathlib import Path

_CGROUP_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


def available_cores() -> int:
    """Count the cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def allocated_cores() -> int | None:
    """Return the cores that a cluster's scheduler has given this job, if one has."""
    cores = os.environ.get("TILEWISE_CORES") or os.environ.get("SLURM_CPUS_PER_TASK")
    return int(cores) if cores else None


def memory_limit() -> int:
    """Return the least of the memory installed, a container's limit and `ulimit -v`, in bytes."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    texts = [path.read_text().strip() for path in map(Path, _CGROUP_LIMITS) if path.exists()]
    limits += [int(text) for text in texts if text.isdecimal()]
    return min(limit for limit in limits if limit > 0)


def peak_megabytes() -> int:
    """Return this process's peak memory. `getrusage` would count its parent's too."""
    status = Path("/proc/self/status")
    found = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    return int(found[1]) * 1024 // 10**6 if found else 0

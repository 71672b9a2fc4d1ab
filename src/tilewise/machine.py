"""What this machine can give a job."""

import os
import re
import resource
from pathlib import Path

_CGROUP_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


def allocated_cores() -> int | None:
    """What a cluster's scheduler has given this job."""
    cores = os.environ.get("TILEWISE_CORES") or os.environ.get("SLURM_CPUS_PER_TASK")
    return int(cores) if cores else None


def memory_limit() -> int:
    """In bytes: the least of the memory installed, a container's limit and `ulimit -v`."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    texts = [path.read_text().strip() for path in map(Path, _CGROUP_LIMITS) if path.exists()]
    limits += [int(text) for text in texts if text.isdecimal()]
    return min(limit for limit in limits if limit > 0)


def peak_megabytes() -> int:
    """Of this process since it started. `getrusage` would count its parent's too."""
    status = Path("/proc/self/status")
    found = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    return int(found[1]) * 1024 // 10**6 if found else 0

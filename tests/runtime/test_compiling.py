"""Kernels in fresh processes: the cache, and other processors."""

import os
import platform
import subprocess
import sys

import pytest

from helpers import ROOT, run_command

RANK = """
import numpy as np
from tilewise.correlate.measures import ranks
x = np.array([[5.0, 1.0, 5.0]])
ranks.rank_in_place(x)
assert x.tolist() == [[2.5, 1, 2.5]]
print("loaded" if ranks._assign_ranks.stats.cache_hits else "compiled")
"""


def environment(**variables):
    return {
        name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"
    } | variables


def test_jobs_that_start_together_compile_once_and_not_into_the_install(tmp_path):
    options = {
        "env": environment(XDG_CACHE_HOME=str(tmp_path)),
        "stdout": subprocess.PIPE,
        "text": True,
    }
    jobs = [subprocess.Popen([sys.executable, "-c", RANK], **options) for _ in range(3)]
    assert sorted(job.communicate()[0].strip() for job in jobs) == ["compiled", "loaded", "loaded"]
    assert list(tmp_path.rglob("*.nbc")) and not list((ROOT / "src").rglob("*.nbc"))


# NFS wants a file open for reading under a shared lock, and for writing under the other kind.
FILE_SYSTEMS = {
    "NFS": "fcntl.fcntl(file, fcntl.F_GETFL) & os.O_ACCMODE != os.O_RDWR and errno.EBADF",
    "no locks": "'home' in file.name and errno.ENOSYS",
}
LOCKING = """
import errno, fcntl, os
def flock(file, kind, real=fcntl.flock):
    if code := {}:
        raise OSError(code, "refused")
    real(file, kind)
fcntl.flock = flock
"""


def two_runs(code, folder, cache):
    env = environment(XDG_CACHE_HOME=str(cache), TMPDIR=str(folder))
    return [run_command([sys.executable, "-c", code], folder, env=env).terminal for _ in range(2)]


@pytest.mark.parametrize("kind", FILE_SYSTEMS)
def test_kernels_are_kept_on_a_clusters_file_system(tmp_path, kind):
    runs = two_runs(LOCKING.format(FILE_SYSTEMS[kind]) + RANK, tmp_path, tmp_path / "home")
    assert runs == ["compiled\n", "loaded\n"]
    assert any((tmp_path / "home").rglob("*.nbc")) == (kind == "NFS")


def test_kernels_run_without_a_writable_cache_and_use_none_that_others_can_write(tmp_path):
    (tmp_path / "file").touch()
    (shared := tmp_path / f"tilewise-{os.getuid()}").mkdir()
    shared.chmod(0o777)
    assert two_runs(RANK, tmp_path, tmp_path / "file") == ["compiled\n"] * 2


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 processors")
@pytest.mark.slow
def test_kernels_are_right_on_a_processor_without_avx_fma_or_popcnt():
    env = environment(NUMBA_CPU_NAME="x86-64", NUMBA_CPU_FEATURES="")
    chosen = "correctly_rounded or (kinds_of_data and (counts or few))"
    tests = ["tests/io", "tests/correlate/measures"]
    run = run_command([sys.executable, "-m", "pytest", "-q", "-k", chosen, *tests], ROOT, env=env)
    assert run.status == 0, run.terminal


def test_a_cached_kernel_is_loaded_without_the_compiler(tmp_path):
    env = environment(XDG_CACHE_HOME=str(tmp_path))
    code = RANK + "import sys; print('numba.np.linalg' in sys.modules)"
    runs = [run_command([sys.executable, "-c", code], tmp_path, env=env) for _ in range(2)]
    assert [run.terminal.split() for run in runs] == [["compiled", "True"], ["loaded", "False"]]

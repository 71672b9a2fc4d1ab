"""Whole runs on other machines than the usual one, and a run that is interrupted."""

import os
import signal
import subprocess
import sys
import time

import yaml

from helpers import ROOT, run_tilewise, write_matrix

ONTOLOGIES = [str(ROOT / "config/example" / name) for name in ("lab.ttl", "catalogue.obo")]
# Every process starts with this. It removes the calls and the files that macOS lacks.
NOT_LINUX = """
import os, pathlib
LINUX = ("sched_get", "sched_set", "posix_fa", "pidfd", "memfd", "eventfd", "O_TMPFILE", "pipe2")
for name in dir(os):
    if name.startswith((*LINUX, "fdatasync", "copy_file_range", "splice", "getrandom")):
        delattr(os, name)
exists = pathlib.Path.exists
pathlib.Path.exists = lambda path, **options: (
    not str(path).startswith(("/proc", "/sys")) and exists(path, **options)
)
open(os.environ["SEEN"], "a").close()
"""


def test_every_section_runs_without_what_only_linux_has(tmp_path, rng):
    (tmp_path / "sitecustomize.py").write_text(NOT_LINUX)
    write_matrix(tmp_path / "in.csv", rng.normal(size=(30, 8)))
    config = {
        "correlate": {"a": {"input": "in.csv"}},
        "align": {"a": {"ontologies": ONTOLOGIES}},
        "tables": {"a": {"input": "in.csv", "steps": [{"arrange": "s1"}]}},
        "optimize": {"a": {"problem": "zdt1", "population": 10, "evaluations": 20}},
    }
    env = os.environ | {"PYTHONPATH": str(tmp_path), "SEEN": str(tmp_path / "seen")}
    run = run_tilewise(tmp_path, config, env=env)
    assert run.status == 0 and (tmp_path / "seen").exists(), run.terminal
    assert len([*tmp_path.glob("results/*/a/report.html")]) == 4


def test_a_home_folder_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    env = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "MPL"))}
    config = {"optimize": {"a": {"problem": "zdt1", "population": 10, "evaluations": 20}}}
    run = run_tilewise(tmp_path, config, env=env | {"HOME": str(tmp_path / "file/home")})
    assert run.status == 0 and "Traceback" not in run.terminal, run.terminal


def test_an_interrupted_search_leaves_no_traceback(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import time\ndef f(v):\n    open('started', 'w').close()\n    time.sleep(60)\n"
    )
    problem = {"function": "slow.py:f", "variables": {"x": [0, 1]}, "objectives": ["y"]}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"optimize": {"a": {"problem": problem}}}))
    run = subprocess.Popen(
        [sys.executable, "-m", "tilewise", "--verbose"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while run.poll() is None and not (tmp_path / "started").exists():
        time.sleep(0.05)
    os.killpg(run.pid, signal.SIGINT)  # As a terminal does
    assert "Traceback" not in run.communicate(timeout=30)[1] and run.returncode != 0
    assert "interrupted" in (tmp_path / "logs/optimize/a/seed-1.log").read_text()

"""What the `tilewise` command prints."""

import json
import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pandas as pd
import pytest

from helpers import ROOT, run_command, run_tilewise, write_matrix
from tilewise import __version__
from tilewise.workflow import display

EXAMPLE = ROOT / "config/example"
STUDY = {
    "input": str(EXAMPLE / "golub.csv.gz"),
    "annotations": str(EXAMPLE / "golub_labels.csv"),
    "top_variable": 1000,
}
CLUSTERS = "results/correlate/a/pearson/ward.D2/clusters.tsv"
SLOW = """
import logging, time

def slowly(rows):
    print("chatter")
    logging.getLogger("tilewise").warning("mind the gap")
    open("started", "w").close()
    time.sleep({seconds})
    return len(rows)
"""


def own_function(folder, code):
    (folder / "own.py").write_text(code)
    steps = [{"within_group": "own.py:slowly"}]
    return {"tables": {"t": {"input": str(EXAMPLE / "ToothGrowth.csv"), "steps": steps}}}


@pytest.fixture
def small(tmp_path, rng):
    write_matrix(tmp_path / "in.csv", rng.normal(size=(30, 9)))
    return {"correlate": {"a": {"input": "in.csv"}}}


def test_a_study_is_told_in_a_few_lines_and_snakemakes_own_are_in_its_log(tmp_path):
    for opening in "", "Nothing to do":
        run = run_tilewise(tmp_path, {"correlate": {"leukaemia": STUDY}})
        assert run.status == 0 and run.terminal.startswith(opening)
        assert len(run.terminal.splitlines()) <= 15 and "jobid" not in run.terminal
        assert "38 samples x 3,051 features" in run.terminal and "follow 'class'" in run.terminal
        assert run.terminal.endswith("  report: results/correlate/leukaemia/report.html\n")
    assert "Rule: build_tree" in min(tmp_path.glob(".snakemake/log/*")).read_text()


def test_many_messy_studies_stay_within_25_lines(tmp_path, rng):
    for i in range(9):
        table = pd.DataFrame(rng.normal(size=(20 + i, 3))).add_prefix(f"s{i}").assign(Length=9)
        table.add_prefix("g", axis=0).to_csv(tmp_path / f"{i}.csv")
    run = run_tilewise(tmp_path, {"correlate": {"a": {"input": [f"{i}.csv" for i in range(9)]}}})
    assert len(run.terminal.splitlines()) <= 25 and "more lines are in input.txt" in run.terminal


def test_verbose_quiet_and_a_dry_run(tmp_path, small):
    dry = run_tilewise(tmp_path, small, "--dry-run")
    assert "Job stats" in dry.terminal and "This was a dry-run" in dry.terminal
    assert not (tmp_path / "results").exists()
    assert "build_tree" in run_tilewise(tmp_path, small, CLUSTERS, "--verbose").rules
    quiet = run_tilewise(tmp_path, small, CLUSTERS, "--forceall", "--quiet")
    assert (quiet.status, quiet.terminal) == (0, "")
    assert "Rule: build_tree" in max(tmp_path.glob(".snakemake/log/*")).read_text()
    assert "build_tree" in run_tilewise(tmp_path, small, "--list-rules").terminal


def test_version_and_help(tmp_path):
    command = [sys.executable, "-m", "tilewise"]
    assert run_command([*command, "--version"], tmp_path).terminal == f"tilewise {__version__}\n"
    assert run_command([*command, "-n", "--help"], tmp_path).terminal.startswith("usage: tilewise ")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "in.csv, line 2, row 'g1', column 'b': 'Inf' is infinite"),
        (["--no-such-option"], "--no-such-option; `tilewise --help`"),
        (["--cores", "0"], "--cores cannot be 0"),
        (["--profile", "nope"], "nope"),
        (["results/nothing.tsv"], "no job makes results/nothing.tsv"),
        ([CLUSTERS.replace("/a/", "/b/")], "has no job 'b'"),
    ],
)
def test_an_error_is_one_line(tmp_path, small, arguments, words):
    (tmp_path / "in.csv").write_text("gene,a,b\ng1,1,Inf\ng2,3,4\n")
    run = run_tilewise(tmp_path, small, *arguments)
    assert words in run.error and run.terminal == f"{run.error}\n"


def test_a_job_that_is_killed_is_one_line_and_the_others_are_still_told(tmp_path, small):
    config = small | own_function(tmp_path, "import os\ndef slowly(rows): os.kill(os.getpid(), 9)")
    run = run_tilewise(tmp_path, config, "--keep-going")
    assert "t: running the steps ended without saying why" in run.error
    assert "logs/tables/t/steps.log" in run.error and run.terminal.endswith(f"{run.error}\n")
    assert "correlate/a/report.html" in run.terminal and "tables t" not in run.terminal


def test_a_users_own_output_neither_hides_an_error_nor_passes_for_a_note(tmp_path):
    code = "def slowly(rows):\n    print('note: hi\\nworking', end='', flush=True)\n    1 / 0"
    run = run_tilewise(tmp_path, own_function(tmp_path, code))
    assert "own.py, line 3: ZeroDivisionError" in run.error and "hi" not in run.terminal.split()


@pytest.mark.parametrize("options", [[], ["--configfile", "config.yaml"], ["--quiet"]])
def test_a_target_after_an_option_is_made_and_named(tmp_path, small, options):
    (stale := tmp_path / "results/correlate/a/findings.txt").parent.mkdir(parents=True)
    stale.write_text("9 groups\n")
    run = run_tilewise(tmp_path, small, *options, CLUSTERS)
    assert (tmp_path / CLUSTERS).exists() and "9 groups" not in run.terminal
    assert run.terminal.endswith(f"results: {CLUSTERS}\n") or options == ["--quiet"]


def test_a_second_run_and_an_interruption_are_one_line_each(tmp_path):
    config = own_function(tmp_path, SLOW.format(seconds=60))
    (tmp_path / "config.yaml").write_text(json.dumps(config))
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen([sys.executable, "-m", "tilewise"], cwd=tmp_path, **options) as first:
        while not (tmp_path / "started").exists():
            assert first.poll() is None
            time.sleep(0.05)
        second = run_tilewise(tmp_path, config)
        os.killpg(first.pid, signal.SIGINT)
        said = [line for line in first.communicate()[1].splitlines() if "steps done" not in line]
    assert "another run has locked this folder" in second.error
    assert said == ["tilewise error: interrupted; run it again to go on from here"]


def test_a_terminal_gets_one_bar_and_what_a_job_prints_goes_to_its_log(tmp_path):
    config = own_function(tmp_path, SLOW.format(seconds=1))
    (tmp_path / "config.yaml").write_text(json.dumps(config))
    ours, theirs = pty.openpty()
    command, environment = [sys.executable, "-m", "tilewise"], os.environ | {"TERM": "xterm"}
    shown = b""
    with subprocess.Popen(command, cwd=tmp_path, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        with suppress(OSError):  # The end of a terminal's output
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    bar, _, summary = shown.decode().partition("tables t\r\n")
    assert "t: running the steps" in bar and "\n" not in bar
    assert "warning: mind the gap" in summary and "chatter" not in summary
    assert "chatter" in (tmp_path / "logs/tables/t/steps.log").read_text()


def test_a_log_gets_ever_rarer_lines(monkeypatch, capsys):
    clock = iter(range(10_000))
    monkeypatch.setattr(display.time, "monotonic", lambda: next(clock))
    lines = display.open_display()
    for second in range(600):
        lines.show(second // 100, 6, "comparing")
    printed = capsys.readouterr().err.splitlines()
    assert len(printed) == 7 and printed[-1] == "320 s, 3 of 6 steps done; comparing"

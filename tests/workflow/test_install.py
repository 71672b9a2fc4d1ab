"""`tilewise` away from the checkout. The new environment borrows only our libraries."""

import shutil
import sys
import sysconfig
import venv

import pytest

from helpers import ROOT, read_table, run_command
from tilewise.cli import snakemake_arguments
from tilewise.config.location import WORKFLOW

SHIPPED = ["src", "rules", "scripts", "config", "envs", "profiles"]
PIP = [sys.executable, "-m", "pip"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def succeed(command, folder):
    run = run_command(command, folder)
    assert run.status == 0, run.terminal


def wheel(source):
    succeed([*PIP, "wheel", *OFFLINE, "."], source)
    return next(source.glob("*.whl"))


def git_url(source):
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "Test"]:
        succeed([*git, *arguments], source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [pytest.param(wheel, marks=pytest.mark.slow), git_url])
def test_init_and_run(tmp_path, package):
    source, prefix, work = tmp_path / "source", tmp_path / "env", tmp_path / "work"
    for folder in SHIPPED:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for file in "Snakefile", "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / file, source)
    venv.create(prefix, symlinks=True)
    (next(prefix.glob("lib/*/site-packages")) / "libraries.pth").write_text(
        sysconfig.get_path("purelib")
    )
    install = [prefix / "bin/python", "-m", "pip", "install", "--ignore-installed", *OFFLINE]
    succeed([*install, package(source)], tmp_path)
    shutil.rmtree(source)

    work.mkdir()
    tilewise = prefix / "bin/tilewise"
    assert "write one with `tilewise init`" in run_command([tilewise], work).error
    assert (
        "nope.yaml: No such file"
        in run_command([tilewise, "--configfile", "nope.yaml"], work).error
    )
    succeed([tilewise, "init"], work)
    assert "config.yaml exists already" in run_command([tilewise, "init"], work).error
    target = "results/correlate/leukaemia/pearson/ward.D2/clusters.tsv"
    run = run_command([tilewise, "--verbose", *[target] * (package is git_url)], work)
    assert run.rules.count("draw_heatmap") == 4 * (package is wheel)
    assert str(ROOT / "Snakefile") not in run.terminal
    clusters = read_table(work / target)
    assert list(clusters.k2.value_counts()) == [25, 13]
    assert next(prefix.glob("lib/*/site-packages/tilewise/py.typed"))


def test_all_cores_unless_told_and_bundled_profiles(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert snakemake_arguments(["--configfile", "x.yaml"])[:2] == ["--cores", "all"]
    assert "all" not in snakemake_arguments(["-c1"])
    assert snakemake_arguments(["--profile", "default"])[-1] == str(WORKFLOW / "profiles/default")

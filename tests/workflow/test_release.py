"""The first release's example config gives the results that it gave, and its folder still opens."""

import io
import re
import shutil
import sys
import tarfile

import pandas as pd
import pytest

from helpers import ROOT, run_command

RELEASE = ROOT / "tests/data/release"
# Times; and what now rests on the groups, or on tests at every k
UNREPEATABLE = {
    "summary.tsv": ["seconds", "speed_up", "efficiency", "workers", "cores"],
    "choice.tsv": [
        *("groups", "explained", "reference_mean", "reference_low", "reference_high"),
        *("p_value", "blending", "support", "suggested"),
    ],
    "suggestions.tsv": ["k", "support"],
    "associations.tsv": ["q_value"],
}
WITH_MORE_ROWS = {"associations.tsv", "cross_tables.tsv"}


def read(path):
    if path.suffix == ".parquet":
        return pd.read_parquet(path)
    lines = [line for line in path.read_text().splitlines(True) if not line.startswith("#")]
    table = pd.read_csv(io.StringIO("".join(lines)), sep="\t")
    return table.drop(columns=UNREPEATABLE.get(path.name, []), errors="ignore")


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """The results as they were stored, and the same folder after a run of today's code in it."""
    stored, rerun = (tmp_path_factory.mktemp(name) for name in ("stored", "rerun"))
    for folder in stored, rerun:
        with tarfile.open(RELEASE / "results.tar.xz") as archive:
            archive.extractall(folder, filter="data")
    shutil.copytree(ROOT / "config/example", rerun / "example")
    shutil.copy(RELEASE / "config.yaml", rerun)
    run = run_command([sys.executable, "-m", "tilewise"], rerun)
    assert run.status == 0, run.terminal
    return stored / "results", rerun / "results"


def test_every_result_is_made_again_and_is_the_same(folders):
    stored, rerun = folders
    paths = [path.relative_to(stored) for path in stored.rglob("*.*") if path.is_file()]
    assert len(paths) > 80
    for path in paths:
        old, new = stored / path, rerun / path
        assert new.stat().st_mtime > old.stat().st_mtime or path.name == "problem.json", path
        if path.suffix in (".tsv", ".parquet"):
            expected = read(old)
            found = read(new)[expected.columns]
            if path.name in WITH_MORE_ROWS:
                found = expected[["method", "linkage", "k"]].drop_duplicates().merge(found)
            pd.testing.assert_frame_equal(found, expected, rtol=2e-5, atol=1e-12, obj=str(path))
        elif path.suffix == ".rdf" or path.name == "input.txt":
            assert re.sub("(?m)^values: .*\n", "", new.read_text()) == old.read_text(), path


def test_the_stored_version_of_a_search_is_kept(folders):
    stored, rerun = (folder / "optimize/panel/versions/1/problem.json" for folder in folders)
    assert rerun.read_bytes() == stored.read_bytes()

"""Small inputs of the kinds that people report, and one file through every section's reader."""

import gzip
import io
import re

import numpy as np
import pandas as pd
import pytest
import yaml

import tilewise
from helpers import ROOT
from table_jobs import assert_same, run_job
from tilewise.align.batch import list_pairs
from tilewise.config.schema import resolve
from tilewise.correlate.read.annotations import read_annotations
from tilewise.runtime.errors import InputError


def check_matrix(case, job, expect, folder):
    found = tilewise.read_matrix(case / job["input"], samples_in=job.get("samples_in", "columns"))
    if "same_as" in expect:
        clean = pd.read_csv(case / expect["same_as"], index_col=0)
        np.testing.assert_allclose(found, clean, rtol=1e-12)
        assert expect.get("ids") == "any" or all(map(str.__contains__, found, clean))
    elif "annotations" in job:
        known = read_annotations(case / job["annotations"], [*found], ["one"] * found.shape[1])
        counts = pd.read_csv(case / "truth.csv").groupby(["annotation", "row"])["value"].sum()
        assert not known.without_row + known.without_sample
        own = {a.name: a for a in known.usable}[counts.index[0][0]]
        assert {(own.name, v): (own.values == i).sum() for i, v in enumerate(own.levels)} == dict(
            counts
        )
    else:
        assert found.index.is_unique and all(found.index)


def check_table(case, job, expect, folder):
    truth = pd.read_csv(case / "truth.csv")
    assert_same(run_job(folder, case / job["input"], job["steps"]).frame[truth.columns], truth)


@pytest.mark.parametrize("case", sorted(ROOT.glob("tests/data/inputs/*")), ids=lambda p: p.name)
def test_a_reported_input_gets_its_known_answer(case, tmp_path):
    ((section, jobs),) = yaml.safe_load((case / "config.yaml").read_text()).items()
    expect = yaml.safe_load((case / "expect.yaml").read_text())
    try:
        (check_table if section == "tables" else check_matrix)(
            case, jobs["x"], expect, tmp_path / "run"
        )
    except InputError as error:
        assert all(re.search(cause, str(error)) for cause in expect.get("may_refuse", ["$^"]))


CLEAN = (
    "name,source,target,x,y\np1,é.obo,b.obo,1.5,1200\np2,b.obo,é.obo,?,7\np3,b.obo,b.obo,2.25,3\n"
)


def saved(method):
    frame = pd.read_csv(io.StringIO(CLEAN), na_values="?")
    getattr(frame, method)(file := io.BytesIO(), index=False)
    return file.getvalue()


FORMS = {
    **{repr(separator): CLEAN.replace(",", separator) for separator in ",;\t| "},
    **{encoding: CLEAN.encode(encoding) for encoding in ("utf-16", "cp1252", "utf-8-sig")},
    "European": re.sub(r"(\d)\.", r"\1,", CLEAN.replace(",", ";")).replace("1200", "1.200"),
    "titles": "Our pairs, 2024\n\n# by hand\n" + CLEAN,
    "units and notes": CLEAN.replace("y\n", "y\n,,,cm,g\n") + "\nNote: a draft\n",
    "a comment with a number": "# pairs,of,the,year,2024\n" + CLEAN,
    "old Mac": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "workbook": saved("to_excel"),
    "parquet": saved("to_parquet"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_that_one_section_reads_all_read_alike(form, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    content, path, ids = FORMS[form], tmp_path / "in", ["p1", "p2", "p3"]
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    expected = [[1.5, 1200], [np.nan, 7], [2.25, 3]]

    np.testing.assert_array_equal(tilewise.read_matrix(path).loc[ids], expected)
    np.testing.assert_array_equal(run_job(tmp_path / "run", path).frame[["x", "y"]], expected)
    known = {a.name: a.values for a in read_annotations(path, ids, ["one"] * 3).usable}
    np.testing.assert_array_equal(np.column_stack([known["x"], known["y"]]), expected)
    for name in "é.obo", "b.obo":
        (tmp_path / name).touch()
    pairs = list_pairs(resolve({"align": {"a": {"pairs": "in"}}}, "test")["align"]["a"], "test")
    assert [*pairs] == ids and pairs["p1"].source == "é.obo"

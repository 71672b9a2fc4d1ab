"""The library's other functions, each against the workflow."""

import doctest
import os
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest

import tilewise
from helpers import ROOT, read_table, run_command, write_matrix

EXAMPLE = ROOT / "config/example"
ONTOLOGIES = EXAMPLE / "lab.ttl", EXAMPLE / "catalogue.obo"

# It fails at any file that is opened for writing, but for the cache of compiled kernels.
WITHOUT_WRITING = f"""
import os, sys, tilewise

def guard(event, arguments):
    is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR) or event == "os.mkdir"
    is_kept = any(word in str(arguments[:1]) for word in ("/tilewise/", "__pycache__", os.devnull))
    assert not is_write or is_kept or isinstance(arguments[0], int), (event, arguments)

sys.addaudithook(guard)
x = tilewise.read_matrix({str(EXAMPLE / "golub.csv.gz")!r})
tilewise.hclust(tilewise.distances(x, "spearman")), tilewise.top_edges(x, k=2)
tilewise.match_ontologies(*{[*map(str, ONTOLOGIES)]})
"""


def test_importing_it_loads_no_other_library(tmp_path):
    code = "import sys; old = {*sys.modules}; import tilewise; print(*{*sys.modules} - old)"
    loaded = run_command([sys.executable, "-c", code], tmp_path).terminal.split()
    assert [m for m in loaded if m.split(".")[0] not in sys.stdlib_module_names] == ["tilewise"]


@pytest.mark.parametrize("name", tilewise.__all__)
def test_each_public_name_has_a_docstring_whose_examples_run(name):
    public = getattr(tilewise, name)
    assert public.__doc__ and name in dir(tilewise)
    for example in doctest.DocTestFinder().find(public, globs={name: public}):
        assert not doctest.DocTestRunner().run(example).failed


def test_no_file_is_written(tmp_path):
    run = run_command([sys.executable, "-c", WITHOUT_WRITING], tmp_path)
    assert (run.status, run.terminal) == (0, "")


def test_a_matrix_is_features_by_samples_and_says_what_was_set_aside(tmp_path):
    (tmp_path / "{a}.csv").write_text("Title\ngene;Length;007;b;QC\nx;9;1,5;2;0\ny;8;NA;4;0\n")
    expected = pd.DataFrame({"007": [1.5, np.nan], "b": [2.0, 4]}, pd.Index([*"xy"], name="id"))
    found = tilewise.read_matrix(tmp_path / "{a}.csv", ignore_columns="Q*")
    pd.testing.assert_frame_equal(found, expected)
    assert "lengths: 'Length'" in found.attrs["input"]
    expected.T.rename_axis("sample").to_excel(tmp_path / "b.xlsx")
    pd.testing.assert_frame_equal(
        tilewise.read_matrix(tmp_path / "b.xlsx", samples_in="rows"), expected
    )
    with pytest.raises(tilewise.InputError, match=r"there is no file .* did you mean"):
        tilewise.read_matrix(tmp_path / "b.xls")


def test_run_takes_a_dict_and_the_other_functions_give_its_results(tmp_path, rng, capsys):
    values = np.where(rng.random((40, 25)) < 0.03, np.nan, rng.normal(size=(40, 25)))
    path = write_matrix(tmp_path / "in.csv", values)
    network = {"input": path, "methods": ("pearson", "kendall"), "network": {"top_k": np.int64(3)}}
    config = {
        "correlate": {"n": network},
        "align": {"o": dict(zip(["source", "target"], ONTOLOGIES, strict=True))},
    }
    paths = tilewise.run(config, directory=tmp_path / "work")
    assert "report: results/align/o/report.html" in capsys.readouterr().err
    assert sorted(os.listdir(tmp_path / "work")) == [".snakemake", "logs", "results"]

    x = tilewise.read_matrix(path)
    for file in (files := [path for path in paths if path.name == "edges.parquet"]):
        edges = tilewise.top_edges(x, k=3, method=file.parent.name)
        pd.testing.assert_frame_equal(edges, pd.read_parquet(file), rtol=1e-9)
    assert len(files) == 2

    (sssom,) = [path for path in paths if path.name == "alignment.sssom.tsv"]
    expected, found = read_table(sssom, comment="#"), tilewise.match_ontologies(*ONTOLOGIES)
    assert len(found) > 5 and found.confidence.tolist() == expected.confidence.tolist()
    assert found.target_label.tolist() == expected.object_label.tolist()


def test_run_lists_only_what_is_current(tmp_path):
    table = {"input": EXAMPLE / "ToothGrowth.csv", "steps": ["distinct"]}
    run = partial(tilewise.run, directory=tmp_path, quiet=True)
    names = {path.name for path in run({"tables": {"a": table}})}
    assert {"result.parquet", "result.tsv", "report.html"} <= names
    config, target = {"tables": {"a": table | {"steps": []}, "b": table}}, "results/tables/b/result"
    assert run(config, arguments="--dry-run") == []
    made = run(config, arguments=[f"{target}.parquet"])
    assert made == [tmp_path / f"{target}.{kind}" for kind in ("parquet", "tsv")]


@pytest.mark.parametrize("setting", [{"sheet": 0}, {"ignore_columns": [1]}, {"id_column": 0}])
def test_a_number_for_a_name_is_refused(setting):
    with pytest.raises(
        tilewise.InputError, match=f"{next(iter(setting))} cannot be .; give a name"
    ):
        tilewise.read_matrix(EXAMPLE / "golub.csv.gz", **setting)


def test_repeated_ids_are_told_apart_as_in_a_job(rng):
    edges = tilewise.top_edges(pd.DataFrame(rng.normal(size=(2, 12)), ["g", "g"]), k=1)
    assert edges.target.tolist() == ["g.1", "g"]


def test_run_raises_the_commands_one_line(tmp_path):
    (tmp_path / "in.csv").write_text("gene,a,b\ng1,1,Inf\n")
    with pytest.raises(tilewise.InputError, match=r"^the config, at correlate\.a: unknown key"):
        tilewise.run({"correlate": {"a": {"imput": "in.csv"}}}, directory=tmp_path)
    (tmp_path / "my.yaml").write_text("correlate: {a: {input: in.csv}}")
    with pytest.raises(tilewise.InputError, match=r"^in\.csv, line 2, row 'g1'"):
        tilewise.run(tmp_path / "my.yaml", directory=tmp_path, quiet=True)


def test_edges_of_an_array_in_several_blocks_and_between_samples(rng, monkeypatch):
    monkeypatch.setattr("tilewise.correlate.measures.tiling._NETWORK_BLOCK_VECTORS", 10)
    values = rng.integers(100, size=(30, 20), dtype="i2")
    r = np.corrcoef(values)
    for edges in (
        tilewise.top_edges(values, min_abs=0.3),
        tilewise.top_edges(np.ascontiguousarray(values.T), min_abs=0.3, between="samples"),
    ):
        expected = np.argwhere(np.triu(np.abs(r) >= 0.3, 1)).tolist()
        assert sorted(edges[["source", "target"]].to_numpy().tolist()) == expected
        np.testing.assert_allclose(edges.value, r[edges.source, edges.target])
    with pytest.raises(tilewise.InputError, match="min_abs cannot be 2"):
        tilewise.top_edges(values, min_abs=2)

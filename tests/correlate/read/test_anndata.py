"""Files that AnnData itself wrote, by `tests/data/anndata/write.py`."""

import shutil

import h5py
import numpy as np
import pytest

import tilewise
from helpers import ROOT, Pipeline
from tilewise.runtime.errors import InputError

FILES = ROOT / "tests/data/anndata"
VALUES = np.array([[0, 2, 5], [1, 0, 0], [0, 0, 0], [7, 3, 0.5]])


@pytest.mark.parametrize("form", ["dense", "csr", "csc"])
def test_each_form_of_matrix(tmp_path, form):
    found = tilewise.read_matrix(FILES / f"{form}.h5ad")
    np.testing.assert_array_equal(found, VALUES)
    assert ([*found.columns], found.index[0]) == (["c1", "c2", "é3"], "E1")
    assert found.attrs["symbols"]["E2"] == "MYC"
    assert {name: [*own.values()] for name, own in found.attrs["annotations"].items()} == {
        "type": ["B", "", "T"],
        "age": ["50", "61", ""],
        "score": ["0.5", "", "2"],
    }
    for between in "samples", "features":
        run = Pipeline(tmp_path / between, FILES / f"{form}.h5ad", between=between)
        np.testing.assert_array_equal(run.prepared(), VALUES)


def test_a_layer():
    np.testing.assert_array_equal(
        tilewise.read_matrix(FILES / "csr.h5ad", sheet="twice"), 2 * VALUES
    )
    with pytest.raises(InputError, match="no layers/raw; set sheet to one of its layers, 'twice'"):
        tilewise.read_matrix(FILES / "csr.h5ad", sheet="raw")


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("X", np.full((3, 4), np.inf), "at 'c1' and 'E1': inf is infinite"),
        ("X", np.ones((2, 4)), "X is 2 x 4, for 3 observations"),
        ("X", h5py.ExternalLink("other.h5ad", "X"), "'X' is kept in another file"),
        ("obs", np.ones(3), "not as AnnData 0.7 or later"),
    ],
)
def test_faults_are_named(tmp_path, key, value, message):
    shutil.copy(FILES / "dense.h5ad", tmp_path / "other.h5ad")
    with h5py.File(path := shutil.copy(FILES / "dense.h5ad", tmp_path), "r+") as file:
        del file[key]
        file[key] = value
    with pytest.raises(InputError, match=message):
        tilewise.read_matrix(path)


def test_a_file_that_is_cut_short(tmp_path):
    (tmp_path / "in.h5ad").write_bytes((FILES / "csr.h5ad").read_bytes()[:9000])
    with pytest.raises(InputError, match="cannot be read"):
        tilewise.read_matrix(tmp_path / "in.h5ad")

"""Counts, against edgeR."""

import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tilewise
from helpers import ROOT, run_command
from tilewise.correlate.prepare import samples

EDGER = ROOT / "tests/data/edger"


def answer(name):
    return pd.read_csv(EDGER / f"{name}_log_cpm.csv", index_col=0)


@pytest.mark.parametrize("name", ["deep", "sparse", "estimated"])
@pytest.mark.parametrize("settings", [{}, {"transform": "log_tmm", "blocks": 3, "parts": 2}])
def test_prepared_counts_are_those_of_edger(pipeline, name, settings):
    found = pipeline(EDGER / f"{name}.csv", **settings).prepared()
    assert list(found.index) == list(answer(name).index)
    np.testing.assert_allclose(found, answer(name), atol=1e-8, rtol=0)


@pytest.mark.parametrize("between", ["samples", "features"])
def test_so_they_are_with_samples_in_rows_and_few_held(pipeline, tmp_path, monkeypatch, between):
    monkeypatch.setattr(samples, "_HELD_VALUES", 700)
    pd.read_csv(EDGER / "deep.csv", index_col=0).T.to_csv(tmp_path / "rows.csv")
    found = pipeline(tmp_path / "rows.csv", samples_in="rows", between=between, blocks=2).prepared()
    np.testing.assert_allclose(found, answer("deep"), atol=1e-8, rtol=0)


def test_the_matrix_is_that_of_the_prepared_values(pipeline):
    found = pipeline(EDGER / "deep.csv").matrix("pearson")
    np.testing.assert_allclose(found, answer("deep").corr(), atol=1e-8)


def test_the_markers_of_three_samples_stay(rng):
    counts = rng.poisson(rng.lognormal(4, 1.5, (300, 1)), (300, 200))
    counts[:3] = 0
    counts[0, :3], counts[1, :2], counts[2] = 40, 40, 1
    assert list(tilewise.prepare(counts).index[:2]) == [0, 3]


def test_a_missing_count_stays_missing_and_moves_the_others_little():
    counts = pd.read_csv(EDGER / "deep.csv", index_col=0).astype(float)
    counts.loc[row := answer("deep").index[0], "s1"] = np.nan
    found = tilewise.prepare(counts)
    assert found.isna().sum().sum() == 1 and np.isnan(found.s1[row])
    assert (found - answer("deep")).abs().max().max() < 0.05


def test_a_real_file_of_estimates_is_prepared_as_edger_does_it(tmp_path):
    """Its ties at the edge of the trimming turn on the last bit of a library's size."""
    path = Path(
        os.environ.get("TILEWISE_DATA", ""), "expression/real/salmon.merged.gene_counts.tsv.gz"
    )
    has_edger = (
        shutil.which("Rscript") and not run_command(["Rscript", "-e", "library(edgeR)"], ".").status
    )
    if not (path.exists() and has_edger):
        pytest.skip("needs $TILEWISE_DATA, and R with edgeR (Debian: r-bioc-edger)")
    counts = tilewise.read_matrix(path)
    found = tilewise.prepare(counts)
    counts.loc[found.index].to_numpy().T.tofile(tmp_path / "kept")
    script = (
        f"kept <- matrix(readBin('kept', 'double', {found.size}), {len(found)}); library(edgeR);"
        "writeBin(c(cpm(calcNormFactors(DGEList(kept)), log = TRUE)), 'answer')"
    )
    assert run_command(["Rscript", "-e", script], tmp_path).status == 0
    np.testing.assert_allclose(
        found.T.to_numpy().ravel(), np.fromfile(tmp_path / "answer"), 0, 1e-8
    )

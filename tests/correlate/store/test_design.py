"""`samples` and `batch`, which act before the blocks are written."""

import numpy as np
import pandas as pd
import pytest

import tilewise
from helpers import ROOT
from tilewise.runtime.errors import InputError

STORED = ROOT / "tests/data/study"
SAMPLES = pd.read_csv(STORED / "samples.csv.gz", index_col=0)
BATCH = {"column": "batch", "keep": ["arm", "dose"]}


@pytest.fixture
def sheet(tmp_path):
    def write(**columns):
        SAMPLES.assign(**columns).to_csv(tmp_path / "sheet.csv")
        return str(tmp_path / "sheet.csv")

    return write


@pytest.mark.parametrize("layout", [{}, {"blocks": 3, "parts": 2}, {"between": "features"}])
@pytest.mark.parametrize("name", ["whole", "gaps"])
def test_combat_block_by_block_is_svas(pipeline, sheet, name, layout):
    values = pd.read_csv(STORED / f"{name}.csv.gz", index_col=0).to_numpy()
    found = pipeline(values, annotations=sheet(), batch=BATCH, **layout).prepared()
    expected = pd.read_csv(STORED / f"combat_{name}.csv.gz", index_col=0)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-4)


def test_joined_studies_are_batches_and_the_features_are_chosen_afterwards(pipeline, tmp_path):
    whole = pd.read_csv(STORED / "whole.csv.gz", index_col=0)
    for name, own in whole.T.groupby(SAMPLES.batch):
        own.T[:: -1 if name == "b" else 1].to_csv(tmp_path / f"{name}.csv")
    found = pipeline([tmp_path / f"{name}.csv" for name in "abc"], batch="study", top_variable=30)
    expected = pd.read_csv(STORED / "combat_plain.csv.gz", index_col=0)
    expected = expected[expected.var(axis=1).rank(ascending=False) <= 30]
    np.testing.assert_allclose(found.prepared(), expected, rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    ("columns", "batch", "message"),
    [
        ({"updated": SAMPLES.batch == "a"}, {}, r"go with 'updated' .* set regardless: true"),
        ({"KIT": np.arange(24) < 12}, {}, r"go with 'KIT' .* keep: \[KIT\] .* regardless: true"),
        (
            {"dx": SAMPLES.batch == "a"},
            {"keep": "dx", "regardless": True},
            "cannot be told from 'dx'",
        ),
        ({"dx": [1, None] * 12}, {"keep": "dx"}, "no value for 's2', 's4'"),
        ({"batch": 1}, {}, "all samples are in one batch"),
        ({}, {"column": "bacth"}, "did you mean 'batch'"),
    ],
)
def test_a_correction_that_would_mislead_is_refused(pipeline, sheet, rng, columns, batch, message):
    with pytest.raises(InputError, match=message):
        pipeline(
            rng.normal(size=(30, 24)),
            annotations=sheet(**columns),
            batch={"column": "batch"} | batch,
        )


def test_what_is_kept_or_about_handling_is_no_reason_to_stop(pipeline, sheet, rng):
    dx = SAMPLES.batch.mask(SAMPLES.index.isin(["s1", "s12", "s20"]), "d").mask(
        SAMPLES.dose < 0.15, "a"
    )
    notes = sheet(dx=dx, is_a=dx == "a", scan_date=SAMPLES.batch, patient=np.arange(24) // 2)
    for batch in {"keep": "dx"}, {"regardless": True}:
        run = pipeline(
            rng.normal(size=(30, 24)), annotations=notes, batch={"column": "batch"} | batch
        )
        assert "corrected for the 3 batches" in (run.folder / "input.txt").read_text()


@pytest.mark.parametrize("layout", [{}, {"blocks": 4, "parts": 3}, {"samples_in": "rows"}])
def test_samples_are_chosen_before_the_counts_are_normalised(
    pipeline, sheet, rng, tmp_path, layout
):
    counts = pd.DataFrame(
        rng.poisson(rng.lognormal(2, 2, (200, 1)), (200, 24)), columns=SAMPLES.index
    )
    counts = counts.add_prefix("g", axis=0)
    (counts.T if "samples_in" in layout else counts).to_csv(tmp_path / "in.csv")
    notes, chosen = (
        sheet(ok=["YES"] * 23 + ["NO"]),
        {"Batch": ["A", "c"], "arm": [1, 2], "ok": True},
    )
    run = pipeline(tmp_path / "in.csv", annotations=notes, samples=chosen, **layout)
    own = counts[SAMPLES[:23].query("batch != 'b' and arm < 3").index]
    pd.testing.assert_frame_equal(run.prepared(), tilewise.prepare(own), check_names=False)
    assert run.cohort.names.library_sizes == [*own.sum()]


def test_a_value_that_no_sample_has_is_a_slip(pipeline, sheet, rng):
    with pytest.raises(InputError, match="no sample has 'Tumour'; did you mean 'Tumor'"):
        pipeline(
            rng.normal(size=(9, 24)), annotations=sheet(kind="Tumor"), samples={"kind": "Tumour"}
        )

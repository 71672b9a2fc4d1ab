"""Several studies give what one file of their shared features would."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tilewise.correlate.prepare.join import study_names
from tilewise.correlate.store import study as parsing
from tilewise.io import lines as file_lines
from tilewise.runtime.errors import InputError


@pytest.fixture
def studies(rng):
    def study(prefix, samples, genes):
        counts = rng.poisson(rng.gamma(1, 50, (len(genes), samples))).astype(float)
        counts[rng.random(counts.shape) < 0.05] = np.nan
        names = [f"g{i}" for i in rng.permutation(genes)]
        return pd.DataFrame(counts, names, [f"{prefix}{i}" for i in range(samples)])

    return [study("a", 7, range(40)), study("b", 1, range(3, 45)), study("c", 5, range(38))]


def save(folder, studies, samples_in="columns"):
    paths = [folder / f"study{i}.csv" for i in range(len(studies))]
    for study, path in zip(studies, paths, strict=True):
        (study if samples_in == "columns" else study.T).to_csv(path, index_label="id")
    return paths


@pytest.mark.parametrize("top", [None, 9])
@pytest.mark.parametrize("transform", ["none", "log_cpm"])
@pytest.mark.parametrize("between", ["samples", "features"])
@pytest.mark.parametrize("samples_in", ["columns", "rows"])
def test_the_blocks_hold_the_inner_join(
    pipeline, tmp_path, monkeypatch, studies, samples_in, between, transform, top
):
    monkeypatch.setattr(file_lines, "BYTES_AT_A_TIME", 100)
    monkeypatch.setattr(parsing, "CACHED_VALUES", 30)
    monkeypatch.setattr(parsing, "_ROW_BLOCK_VALUES", 70)
    settings = {"samples_in": samples_in, "between": between, "transform": transform}
    paths = save(tmp_path, studies, samples_in)
    run = pipeline(paths, top_variable=top, blocks=3, parts=2, **settings)

    if transform == "log_cpm":
        studies = [np.log2(study / study.sum() * 1e6 + 1) for study in studies]
    expected = pd.concat(studies, axis=1, join="inner")
    expected = expected[expected.index.isin(expected.var(axis=1).nlargest(top or 99).index)]
    assert (run.cohort.features, run.cohort.samples) == ([*expected.index], [*expected.columns])
    assert run.cohort.names.studies == ["study0"] * 7 + ["study1"] + ["study2"] * 5
    expected = expected if between == "samples" else expected.T
    stored = np.hstack([block.read() for block in run.cohort.blocks])
    np.testing.assert_allclose(stored, expected, rtol=1e-15)
    np.testing.assert_allclose(run.matrix("pearson"), expected.corr(min_periods=3), atol=1e-12)


def test_the_account_names_what_did_not_match(pipeline, tmp_path, studies):
    account = (pipeline(save(tmp_path, studies)).folder / "input.txt").read_text()
    assert "joined 3 studies: 13 samples x 35 features" in account
    (line,) = [line for line in account.splitlines() if "features of" in line and "study2" in line]
    assert sorted(line.split(": ")[-1].split(", ")) == ["'g0'", "'g1'", "'g2'"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"columns": {"c3": "a1"}}, r"study2.csv, line 1, column 5: .*'a1'.* .*study0.csv; rename"),
        ({"index": {"g7": "g8"}}, r"study2.csv, line \d+: .* repeats 'g8'"),
        ({"index": str.upper}, r"study2.csv: none of its feature ids, such as 'G\d+'"),
    ],
)
def test_refusals(pipeline, tmp_path, studies, change, message):
    with pytest.raises(InputError, match=message):
        pipeline(save(tmp_path, [*studies[:2], studies[2].rename(**change)]))


def test_an_ignored_column_need_be_in_one_study_only(pipeline, tmp_path, studies):
    paths = save(tmp_path, studies)
    assert "c1" not in pipeline(paths, ignore_columns="c1").cohort.samples
    with pytest.raises(InputError, match="no column matches 'd1'"):
        pipeline(paths, ignore_columns="d1")


def test_study_names_are_short_and_distinct():
    assert study_names([Path("x/a.csv.gz"), Path("b.tsv")]) == ["a", "b"]
    assert study_names([Path("a.1.csv"), Path("a.2.csv")]) == ["a.1.csv", "a.2.csv"]
    assert study_names([Path("x/a.csv"), Path("y/a.csv")]) == ["x/a.csv", "y/a.csv"]

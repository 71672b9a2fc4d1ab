import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

from table_jobs import DATA, assert_same

CERTIFIED = json.loads((DATA / "strd/certified.json").read_text())["linear"]


@pytest.mark.parametrize("name", CERTIFIED)
@pytest.mark.parametrize("split", [{}, {"blocks": 5, "parts": 3}])
def test_nist_regressions(name, split, job):
    about = CERTIFIED[name]
    terms = [f"I({term})" if "^" in term else term for term in about["terms"]]
    formula = f"y ~ {' + '.join(terms)}{'' if about['intercept'] else ' - 1'}"
    found = job(DATA / f"strd/{name}.csv", [{"lm": formula}], **split).frame
    digits = {"Filip": 6, "Wampler5": 5}.get(name, 7)
    np.testing.assert_allclose(found.estimate, np.array(about["coef"], float), 10.0**-digits)
    np.testing.assert_allclose(found.std_error, np.array(about["se"], float), 1e-5, 1e-8)
    np.testing.assert_allclose(found.r_squared, float(about["r_squared"]), 1e-7)


@pytest.mark.parametrize("blocks", [1, 13])
def test_a_small_spread_around_a_large_mean(blocks, job):
    """NIST's NumAcc4, whose standard deviation is 0.1."""
    text = "y\n10000000.2\n" + "10000000.1\n10000000.3\n" * 500
    variance = job(text, ["covariance"], blocks=blocks).frame.y[0]
    sd = job(text, [{"summarise": {"sd": "stddev(y)"}}], blocks=blocks).frame.sd[0]
    np.testing.assert_allclose([variance**0.5, sd], 0.1, 1e-8)


def test_the_flights_models_are_those_of_r(job, shared):
    steps = [{"group_by": "dest"}, {"lm": "arr_delay ~ dep_delay + distance"}]
    result = job(shared / "flights.csv.gz", steps, parts=2)
    found = result.frame.pivot(index=["dest", "n"], columns="term", values="estimate")
    found = found.rename(columns={"(Intercept)": "intercept"}).rename_axis(columns=None)
    expected = pd.read_csv(DATA / "flights_lm_by_dest_R.csv").drop(columns="rows")
    assert len(expected) == 105
    assert_same(found.reset_index(), expected, 1e-7)
    assert "no estimates, for (dest = LGA)" in result.notes


def test_blocks_with_and_without_gaps_merge(job, rng):
    frame = pd.DataFrame(rng.normal(1e4, size=(300, 3)), columns=[*"abc"])
    frame.loc[:120, "a"] = frame.loc[280::3, "b"] = np.nan
    for step, expected in ("covariance", frame.cov()), ("correlation", frame.corr()):
        assert_same(job(frame, [step], blocks=9, parts=2).frame, expected.reset_index(names="id"))


def test_scores_are_the_rows_along_the_components(job, rng):
    frame = pd.DataFrame(rng.normal(5, size=(99, 3)) @ rng.normal(size=(3, 3)), columns=[*"abc"])
    found = job(frame, [{"pca": {"scores": True, "components": 2}}], blocks=4, parts=2).frame
    u, s, _ = np.linalg.svd(frame - frame.mean(), full_matrices=False)
    np.testing.assert_allclose(found[["PC1", "PC2"]].abs(), abs(u * s)[:, :2], atol=1e-9)


def test_a_sample_is_exact_in_size_uniform_and_seeded(job):
    frame = pd.DataFrame({"g": np.tile(np.arange(2000), 100), "i": np.arange(100).repeat(2000)})
    found = job(frame, [{"group_by": "g"}, {"sample": {"fraction": 0.29}}], blocks=7).frame
    assert (found.groupby("g").size() == 29).all()
    assert found.i.is_monotonic_increasing
    assert chisquare(found.groupby("i").size()).pvalue > 0.001
    first, second = (job(frame, [{"sample": {"n": 50, "seed": s}}]).frame for s in (1, 2))
    assert len(first) == len(second) == 50
    assert not first.equals(second)
    assert len(job(frame[:9], [{"sample": {"n": 50}}]).frame) == 9

"""Survival, ComBat, limma and gene sets, through the library, against R's stored answers."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2, hypergeom

import tilewise
from helpers import ROOT
from tilewise.correlate.interpret.components import Components, share_explained
from tilewise.correlate.interpret.independence import chi_squared_tail
from tilewise.correlate.interpret.survival import Curve


def stored(name, **options):
    return pd.read_csv(ROOT / f"tests/data/study/{name}.csv.gz", **options)


PATIENTS, SAMPLES = stored("patients"), stored("samples", index_col=0)
KEEP = SAMPLES[["arm", "dose"]].astype({"arm": str})


def test_the_curves_medians_and_log_rank_test_are_rs():
    given = PATIENTS.time, PATIENTS.event, PATIENTS.group
    pd.testing.assert_frame_equal(
        tilewise.kaplan_meier(*given), stored("curves"), check_dtype=False
    )
    test, expected = tilewise.log_rank(*given), stored("log_rank")
    np.testing.assert_allclose(test, [90, 66, expected.chisq[0], expected.p_value[0]], rtol=1e-10)
    curves = [Curve.of(own.time.values, own.event.values) for _, own in PATIENTS.groupby("group")]
    assert [curve.median for curve in curves] == [*expected["median"]]
    assert [*curves[0].at_risk_at([0, 10.5, 1e3])] == [
        len(PATIENTS.query(f"group == 1 and time >= {time}")) for time in (0, 10.5, 1e3)
    ]


def test_series_are_matched_by_their_index_and_no_term_hides_another():
    ordered, some = PATIENTS.sort_values("time"), PATIENTS[20:]
    expected = tilewise.log_rank(some.time, some.event, some.group)
    assert tilewise.log_rank(ordered.time, ordered.event, some.group) == expected
    other = (PATIENTS.stage == "I").map({True: "1", False: "2"}).rename("group")
    assert len(tilewise.cox(PATIENTS.time, PATIENTS.event, PATIENTS.group, other)) == 3


def test_a_curve_that_stays_at_a_half_has_its_median_in_the_middle():
    assert Curve.of(np.array([1, 2, 6, 8]), np.ones(4)).median == 4
    assert np.isnan(Curve.of(np.array([1, 2, 6]), np.array([1, 0, 0])).median)


def test_coxs_model_is_rs_whatever_the_order_and_the_units():
    shuffled = PATIENTS.sample(frac=1, random_state=1).rename(str)
    adjust = PATIENTS[["age", "stage"]].rename(str)
    words = shuffled.event.map({1: "1:DECEASED", 0: "0:LIVING"})
    found = tilewise.cox(shuffled.time, words, shuffled.group, adjust)
    assert [*found.term] == ["group 2", "group 3", "age", "stage II", "stage III"]
    np.testing.assert_allclose(found.iloc[:, 1:], stored("hazards", index_col=0), rtol=1e-7)
    in_days = tilewise.cox(shuffled.time, words, shuffled.group, adjust.eval("age = age * 365"))
    np.testing.assert_allclose(in_days.p_value, found.p_value, rtol=1e-7)


def test_a_term_without_an_estimate_of_its_own_is_missing_and_spares_the_others():
    table = PATIENTS.dropna().assign(
        event=lambda t: t.event * (t.group != 3), twice=lambda t: 2 * t.age
    )
    found = tilewise.cox(table.time, table.event, table.group, table[["age", "twice"]])
    rest = table.query("group != 3")
    expected = tilewise.cox(rest.time, rest.event, rest.group, rest[["age"]])
    assert [*found.dropna().term] == ["group 2", "age"]
    np.testing.assert_allclose(found.dropna().iloc[:, 1:], expected.iloc[:, 1:], rtol=1e-5)
    assert np.isnan(tilewise.log_rank([1, 2], [0, 0], [1, 2]).p_value)
    assert tilewise.cox([1, 2], [0, 0], [1, 2]).hazard_ratio.isna().all()


@pytest.mark.parametrize("freedom", [1, 2, 3, 10, 49, 2401])
def test_the_chi_squared_tail_is_scipys(freedom):
    for statistic in 0, *(freedom * np.geomspace(1e-3, 2, 20)), 900:
        expected = chi2.sf(statistic, freedom)
        assert chi_squared_tail(freedom, statistic) == pytest.approx(expected, 1e-10, 1e-300)


@pytest.mark.parametrize(
    ("values", "answer"),
    [("whole", "plain"), ("whole", "whole"), ("gaps", "gaps"), ("whole", "single")],
)
def test_combat_is_svas(values, answer):
    batch = SAMPLES.batch.where((SAMPLES.index != "s1") | (answer != "single"), "d")
    keep = None if answer == "plain" else KEEP[::-1]
    found = tilewise.combat(stored(values, index_col=0), batch, keep)
    expected = stored(f"combat_{answer}", index_col=0)
    pd.testing.assert_frame_equal(found, expected, rtol=0, atol=1e-4)


def test_combat_loses_no_value_where_a_batch_lacks_a_feature(rng):
    x = stored("whole", index_col=0).mask(rng.random((120, 24)) < 0.6)
    x.iloc[0] = np.nan
    assert tilewise.combat(x, SAMPLES.batch, KEEP).isna().equals(x.isna())


def test_combat_refuses_what_cannot_be_told_from_the_batches():
    x = stored("whole", index_col=0)
    with pytest.raises(tilewise.InputError, match="cannot be told from 'site'"):
        tilewise.combat(x, SAMPLES.batch, KEEP.assign(site=SAMPLES.batch == "a"))
    twice = tilewise.combat(x, SAMPLES.batch, KEEP.assign(again=KEEP.arm))
    pd.testing.assert_frame_equal(twice, tilewise.combat(x, SAMPLES.batch, KEEP))


@pytest.mark.parametrize("trend", [False, True])
@pytest.mark.parametrize("values", ["whole", "sparse"])
def test_the_markers_are_limmas(values, trend):
    found = tilewise.find_markers(stored(values, index_col=0), SAMPLES.arm, trend=trend)
    own = found.query("group == 2").set_index("id").drop(columns="group")
    expected = stored(f"limma_{values}{'_trend' * trend}", index_col=0)
    np.testing.assert_allclose(own.loc[expected.index], expected, rtol=1e-7, atol=1e-9)
    assert own.t.dropna().is_monotonic_decreasing


@pytest.mark.parametrize(
    ("ids", "symbols"),
    [("G{}", None), ("{}_at", "g{} /// other"), ("g{}|{}", None), ("g{} ({})", None)],
)
def test_gene_sets_get_the_hypergeometric_tail_among_the_tested(rng, ids, symbols):
    x = pd.DataFrame(rng.normal(size=(300, 20)), [ids.format(i, i) for i in range(300)])
    x.iloc[:30, :10] += 2.5
    x.iloc[299] = np.nan
    x.attrs["symbols"] = (
        symbols and {name: symbols.format(i) for i, name in enumerate(x.index)}
    ) or {}
    numbers = {"top": range(20, 40), "none": range(280, 320), "all": range(300), "far": [999]}
    markers = tilewise.find_markers(x, [1] * 10 + [2] * 10)
    found = tilewise.enrich(markers, {name: [f"g{i}" for i in numbers[name]] for name in numbers})
    assert found.attrs["matched"].startswith("300 of its 321 genes match")
    raised = x.index.isin(markers.query("group == 1 and t > 0 and q_value <= 0.05").id)
    own = found.query("group == 1").set_index("set")
    assert own["size"].to_dict() == {"top": 20, "none": 19, "all": 299}
    assert own.overlap["top"] == raised[20:40].sum() >= 9
    expected = hypergeom.sf(own.overlap - 1, 299, raised.sum(), own["size"])
    np.testing.assert_allclose(own.p_value, expected, rtol=1e-9)


@pytest.mark.parametrize("shape", [(30, 8), (8, 30)])
def test_the_components_are_those_of_the_singular_value_decomposition(rng, shape):
    values = rng.normal(size=shape)
    left, sizes, _ = np.linalg.svd((values - values.mean(axis=1, keepdims=True)).T)
    found = Components.of(values)
    np.testing.assert_allclose(abs(found.scores), abs(left[:, :2] * sizes[:2]))
    np.testing.assert_allclose(found.shares, sizes[:2] ** 2 / (sizes**2).sum())
    batches = np.arange(shape[1]) % 2
    assert share_explained(values * 0 + batches, batches, values[:0].T) == pytest.approx(1)
    assert share_explained(values, batches, batches[:, None]) == pytest.approx(0, abs=1e-12)

"""`precision: single` keeps within the error that the docs state."""

import numpy as np
import pytest


def error(pipeline, method, values):
    exact, single = (
        pipeline(values, blocks=2, precision=p).matrix(method) for p in ("double", "single")
    )
    assert (exact.isna() == single.isna()).all(axis=None)
    return np.nanmax(np.abs(single - exact) / (exact if method == "euclidean" else 1))


@pytest.mark.parametrize("method", ["pearson", "spearman", "euclidean"])
@pytest.mark.parametrize("form", ["plain", "offset", "counts", "missing"])
def test_the_error_is_small_but_there(pipeline, rng, method, form):
    values = rng.normal(7, 2, (9000, 1)) + rng.normal(size=(9000, 12))
    values = {
        "plain": values,
        "offset": values + 1e9,
        "counts": rng.poisson(np.exp(1.5 * values - 9)),
        "missing": np.where(rng.random(values.shape) < 0.3, np.nan, values),
    }[form]
    found = error(pipeline, method, values)
    assert found < (1e-4 if method == "euclidean" else 1e-5)
    assert found > 0 or (method, form) == ("spearman", "missing")  # Those are ranked afresh.


@pytest.mark.parametrize("scale", [1e-30, 1e30, 1e60])
def test_values_out_of_range_are_done_in_double(pipeline, rng, scale):
    assert error(pipeline, "pearson", scale * rng.normal(size=(50, 6))) == 0

"""`cor` and `distances`, against R, the slow version and the jobs."""

import re

import numpy as np
import pandas as pd
import pytest

import tilewise
from helpers import assert_close, slow_matrix, write_matrix
from tilewise.correlate.measures import MEASURES, pairwise, sums

FORMS = {
    "fortran": np.asfortranarray,
    "strided": lambda x: np.repeat(np.repeat(x, 2, 0), 3, 1)[::2, ::3],
    "reversed": lambda x: x[::-1],
    "lists": np.ndarray.tolist,
    "big-endian": lambda x: x.astype(">f8"),
    **{
        kind: lambda x, kind=kind: x.astype(kind) for kind in ("f2", "f4", "i1", "u8", "longdouble")
    },
    "frame": pd.DataFrame,
    "mixed frame": lambda x: pd.DataFrame(x).astype({0: "Int64", 1: "f4", 2: "double[pyarrow]"}),
    "frame of objects": lambda x: pd.DataFrame(x).astype(object),
}


def compared(x, method, **options):
    """The measure itself, whichever function gives it."""
    return (tilewise.distances if method == "euclidean" else tilewise.cor)(x, method, **options)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("method", MEASURES)
def test_any_memory_order_and_type(rng, method, form):
    values = rng.integers(0, 120, (40, 6)).astype(float)
    given = FORMS[form](values.copy())
    assert_close(method, compared(given, method), slow_matrix(method, values))
    assert (np.asarray(given, float) == np.asarray(FORMS[form](values), float)).all()


@pytest.mark.parametrize("method", MEASURES)
def test_missing_values_in_every_spelling(rng, method):
    values = np.where(rng.random((30, 7)) < 0.3, np.nan, rng.integers(9, size=(30, 7)))
    values[:, 1], values[2:, 2] = 4, np.nan
    masked = np.ma.masked_array(np.nan_to_num(values).astype(int), np.isnan(values))
    nullable = pd.DataFrame(values).astype("Int64")
    for given in values, values.astype("f4"), masked, nullable, nullable.astype(object):
        assert_close(method, compared(given, method), slow_matrix(method, values))
    assert_close(method, compared(values, method, min_overlap=15), slow_matrix(method, values, 15))


@pytest.mark.parametrize("missing", [0, 0.05])
@pytest.mark.parametrize("method", MEASURES)
def test_many_tiles_slabs_and_threads_change_nothing(rng, monkeypatch, method, missing):
    monkeypatch.setattr(sums, "SLAB_ROWS", 16)
    values = np.where(rng.random((90, 14)) < missing, np.nan, rng.normal(1e6, 1, (90, 14)))
    values[:, 5] = values[:, 12] + 1e-5 * rng.normal(size=90)  # A pair whose sums cancel
    expected = slow_matrix(method, values)
    for width in 20, 7, 3:
        monkeypatch.setattr(pairwise, "_BLOCK_VECTORS", width)
        one, three = (compared(values, method, threads=threads) for threads in (1, 3))
        assert (one == three).all() and (one == one.T).all()
        assert_close(method, one, expected)
        assert_close(
            method, compared(values[:, :9], method, against=values[:, 4:]), expected[:9, 4:]
        )


@pytest.mark.parametrize("method", MEASURES)
def test_a_frame_gives_the_matrix_of_a_job(pipeline, rng, tmp_path, method):
    path = write_matrix(tmp_path / "in.csv", rng.normal(size=(50, 8)))
    found, expected = compared(tilewise.read_matrix(path), method), pipeline(path).matrix(method)
    pd.testing.assert_frame_equal(found, expected, check_names=False, check_exact=True)


def test_a_distance_is_one_less_the_correlation(rng):
    values = rng.normal(size=(9, 4))
    assert (tilewise.distances(values, "kendall") == 1 - tilewise.cor(values, "kendall")).all()


def test_single_precision_input_is_compared_in_double(rng):
    values = rng.normal(1000, 1, (5000, 5)).astype("f4")
    assert_close("pearson", tilewise.cor(values), slow_matrix("pearson", values.astype(float)))


@pytest.mark.parametrize(
    ("x", "options", "words"),
    [
        ([1, 2, 3], {}, "x has the shape (3,); give a matrix"),
        (np.empty((0, 3)), {}, "x has the shape (0, 3)"),
        ([[1, 2], [3]], {}, "rows of different lengths"),
        ([["a", "b"]], {}, "x holds <U1 values"),
        ("expression.csv", {}, "x is a str"),
        (np.ones((2, 2), complex), {}, "real numbers"),
        (pd.DataFrame({"gene": ["a"], "s": [1]}), {}, "x, column 'gene': it holds str values"),
        (
            pd.DataFrame({"s": [1, -np.inf]}, ["a", "b"]),
            {},
            "row 'b', column 's': -inf is infinite",
        ),
        (np.array([[np.nan, np.inf]], "f4"), {}, "row 0, column 1: inf is infinite"),
        ([[1, 1e200]], {}, "is beyond 1e+100"),
        (np.ones((1, 10**6)), {}, "8,000 GB of memory; transpose x"),
        (np.eye(3), {"method": "Kendal"}, "did you mean 'kendall'?"),
        (np.eye(3), {"method": "euclidean"}, "use one of 'pearson', 'spearman', 'kendall'"),
        (np.eye(3), {"method": np.eye(3)}, "method cannot be a ndarray"),
        (np.eye(3), {"against": np.eye(4)}, "x has 3 rows, and against has 4"),
        (pd.DataFrame(np.eye(2)), {"against": pd.DataFrame(np.eye(2))[::-1]}, "different indexes"),
        (np.eye(3), {"threads": 0}, "threads cannot be 0"),
        (np.eye(3), {"min_overlap": 2.5}, "min_overlap cannot be 2.5"),
    ],
)
def test_refusals(x, options, words):
    with pytest.raises(ValueError, match=re.escape(words)):
        tilewise.cor(x, **options)

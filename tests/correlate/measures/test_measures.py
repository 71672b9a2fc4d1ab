"""Each measure against the obvious slow version, on seeded data that takes every path."""

import numpy as np
import pytest

from helpers import assert_close, slow_matrix
from scripts.correlate.compute_tile import compute_tile
from scripts.correlate.rank_block import rank_block
from tilewise.correlate.measures import MEASURES, direct, keys, signs, sums
from tilewise.io.blocks import Block, write_block

KINDS = {
    "continuous": lambda x: x,
    "few ties": lambda x: np.round(x * len(x)),
    "rounded": lambda x: x.round(1),
    "counts": lambda x: np.floor(np.exp(2 * x - 1)),
    "half zeros": lambda x: np.maximum(x, 0),
    "offset": lambda x: x + 1e9,
    "sorted": lambda x: np.exp(3 * x[np.argsort(-x[:, 0])]),
    "huge": lambda x: x * 1e90,
    "tiny": lambda x: x * 1e-90,
}


def generate(rng, kind, length, width, missing=0.0):
    values = KINDS[kind](rng.normal(size=(length, 1)) + rng.normal(size=(length, width)))
    return np.where(rng.random(values.shape) < missing, np.nan, values)


@pytest.fixture
def check(tmp_path):
    """Compares a tile on the diagonal and one off it."""

    def check(method, values, min_overlap=3):
        expected, half = slow_matrix(method, values, min_overlap), values.shape[1] // 2
        left, right, tile = (tmp_path / name for name in ["left", "right", "tile"])
        for path, columns in (left, values[:, :half]), (right, values[:, half:]):
            write_block(path, columns)
            if MEASURES[method].on_ranks:
                rank_block([path], path, threads=2)
        for block, rows in (left, slice(half)), (right, slice(half, None)):
            compute_tile([block], [right], method, min_overlap, "double", tile, threads=2)
            assert_close(method, Block.open(tile).read(), expected[rows, half:])

    return check


@pytest.mark.parametrize("missing", [0, 0.02, 0.6])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", MEASURES)
def test_kinds_of_data(check, rng, method, kind, missing):
    check(method, generate(rng, kind, 2500, 11, missing))


@pytest.mark.parametrize("method", MEASURES)
def test_short_vectors_with_constants_and_gaps(check, rng, method):
    for length in [1, 2, 3, 4, 5, 8, 31, 32, 33, 63, 64, 65]:
        kind, missing = rng.choice(["continuous", "counts", "rounded"]), rng.choice([0, 0.4])
        values = generate(rng, kind, length, 10, missing)
        values[:, 2], values[:, 7], values[:, 8] = 0.1, np.nan, values[:, 0]
        check(method, values, min_overlap=int(rng.integers(1, 5)))


@pytest.mark.parametrize("length", [65_535, 65_536, 140_000])
@pytest.mark.parametrize("kind", ["continuous", "few ties", "half zeros"])
@pytest.mark.parametrize("method", ["spearman", "kendall"])
def test_around_the_limit_of_16_bit_counts(check, rng, method, kind, length):
    values = generate(rng, kind, length, 4)
    values[::97, 1] = values[::89, 3] = np.nan
    check(method, values)


def test_kendall_with_many_ties_and_nearly_65536_keys(check, rng):
    values = generate(rng, "continuous", 65_535, 3)
    values[:400] = 0
    check("kendall", values)


@pytest.mark.parametrize("method", ["spearman", "kendall"])
def test_millions_of_features(check, rng, method):
    values = generate(rng, "continuous", 3_200_000, 2)  # The cube is past 64 bits.
    values[5, 0] = np.nan
    check(method, values)


@pytest.mark.parametrize("method", MEASURES)
def test_small_batches_and_the_path_for_sparse_gaps(check, rng, monkeypatch, method):
    monkeypatch.setattr(sums, "SLAB_ROWS", 64)
    monkeypatch.setattr(sums, "_SPARSE_WORK", 0)
    monkeypatch.setattr(keys, "_SHARED_VALUES", 1500)
    monkeypatch.setattr(direct, "_LOADED_VALUES", 1500)
    values = generate(rng, "continuous", 500, 22)
    values[:, ::2] = values[:, :1] + 1e-7 * values[:, ::2]  # Close pairs
    values[100:300][rng.random((200, 22)) < 0.03] = np.nan
    values[7, ::3], values[7, 1::3] = 1e12, np.nan  # An outlier where the partner has a gap
    check(method, values)


@pytest.mark.parametrize("method", MEASURES)
def test_a_vector_that_is_constant_only_where_its_partner_has_values(check, rng, method):
    values = generate(rng, "continuous", 40, 4)
    values[:30, 0], values[30:, 3] = 0.3, np.nan
    check(method, values)


@pytest.mark.parametrize("missing", [0, 0.05])
@pytest.mark.parametrize("kind", ["continuous", "counts"])
def test_kendall_by_signs(check, rng, monkeypatch, kind, missing):
    monkeypatch.setattr(signs, "_SHARED_VECTORS", 6)
    monkeypatch.setattr(signs, "_PANEL_VECTORS", 5)
    for length in 3, 40, 64, 65, 128, 500, signs.MAX_LENGTH:
        check("kendall", generate(rng, kind, length, 19, missing))

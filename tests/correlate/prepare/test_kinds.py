"""What `transform: auto` takes values for, and what it does to them."""

import numpy as np
import pytest

import tilewise
from helpers import write_matrix


def amounts(rng):
    """Features over four orders of magnitude, in samples that differ tenfold in depth."""
    return (
        rng.lognormal(4, 2, (1500, 1)) * rng.lognormal(0, 0.3, (1500, 20)) * np.logspace(0, 1, 20)
    )


def per_million(values):
    return values / values.sum(axis=0) * 1e6


KINDS = {
    "counts": (lambda rng, x: rng.poisson(x / 10), "raw counts"),
    "sparse counts": (lambda rng, x: rng.poisson(x / 1000), "raw counts"),
    "estimates": (lambda rng, x: rng.poisson(x / 50) * rng.uniform(0.9, 1, x.shape), "estimated"),
    "TPM": (
        lambda rng, x: per_million(rng.poisson(x / 50) / rng.uniform(1, 9, (1500, 1))),
        "skewed",
    ),
    "a panel's counts": (lambda rng, x: rng.poisson(x[:30] + 20), "raw counts"),
    "FPKM, filtered": (
        lambda rng, x: (x / 60 * (rng.random(x.shape) > 0.03))[x.mean(axis=1) > 60],
        "skewed",
    ),
    "logs and a typo": (lambda rng, x: np.where(x == x[0, 0], 999, np.log2(x + 1)), "few samples"),
    "intensities": (lambda rng, x: x + rng.normal(0, 40, x.shape), "skewed"),
    "whole, floored": (lambda rng, x: np.maximum(x.round(), 20), "skewed"),
    "logs": (lambda rng, x: np.log2(x), "none is above"),
    "proportions": (lambda rng, x: x / x.sum(axis=0), "none is above"),
    "ratios": (lambda rng, x: rng.lognormal(0, 1.5, x.shape), "ratios"),
    "bell-shaped": (lambda rng, x: rng.normal(1000, 100, x.shape), "neither"),
    "a few measurements": (lambda rng, x: x[:12], "there are too few"),
}


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_is_told(rng, name):
    make, seen = KINDS[name]
    values = make(rng, amounts(rng))
    prepared = tilewise.prepare(values)
    assert prepared.attrs["preparation"].startswith(seen)
    is_changed = seen in ("raw counts", "estimated", "skewed")
    assert np.array_equal(prepared, values) != is_changed


def test_intensities_lose_their_scale_and_get_an_even_variance(rng):
    values = amounts(rng)
    values += rng.normal(0, 40, values.shape) * np.logspace(0, 1, 20)  # A sixth are negative.
    prepared = tilewise.prepare(values).to_numpy()
    by_level = prepared[np.argsort(prepared.mean(axis=1))]
    assert np.ptp(by_level[-500:].mean(axis=0)) < 0.15  # It was log2(10).
    spreads = [part.std(axis=1).mean() for part in np.split(by_level, 5)]
    assert max(spreads) < 3 * min(spreads)  # It was 30 times.


def test_the_workflow_prepares_as_the_library_does_and_says_so(pipeline, rng):
    values = amounts(rng) - 30
    values[rng.random(values.shape) < 0.1] = np.nan
    run = pipeline(values, blocks=3, parts=2)
    np.testing.assert_allclose(run.prepared(), tilewise.prepare(values), rtol=1e-12)
    assert "values: skewed" in (run.folder / "input.txt").read_text()
    np.testing.assert_array_equal(pipeline(values, transform="none").prepared(), values)


@pytest.mark.parametrize("transform", ["log_cpm", "log_tmm"])
def test_a_transform_for_counts_refuses_logs(pipeline, rng, transform):
    logs = np.log1p(per_million(amounts(rng)) / 100)
    logs[0, 0] = 999
    with pytest.raises(tilewise.InputError, match=r"input.csv: .* look like logs already"):
        pipeline(logs, transform=transform)


def test_joined_studies_are_each_judged_alone(pipeline, tmp_path, rng):
    counts, logs = rng.poisson(amounts(rng) / 100), np.log2(amounts(rng))
    write_matrix(tmp_path / "counts.csv", counts)
    other = write_matrix(tmp_path / "logs.csv", logs)
    other.write_text(other.read_text().replace(",s", ",t"))
    joined, alone = pipeline([tmp_path / "counts.csv", other]).prepared(), tilewise.prepare(counts)
    assert 0 < len(alone) < len(counts)
    np.testing.assert_allclose(joined, np.hstack([alone, logs[alone.index]]), rtol=1e-12)

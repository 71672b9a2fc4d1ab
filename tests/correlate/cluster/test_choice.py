import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import pdist, squareform

from helpers import read_table
from tilewise.correlate.cluster import resampling
from tilewise.correlate.measures import MEASURES
from tilewise.correlate.store import matrix


def planted(rng, groups, features=200, effect=0.7):
    centres = rng.normal(7, 2, (features, 1)) + rng.normal(0, effect, (features, max(groups) + 1))
    return centres[:, groups] + rng.normal(size=(features, len(groups)))


def slow_silhouette(distances, clusters, i):
    own = (clusters == clusters[i]) & (np.arange(len(clusters)) != i)
    if not own.any():
        return 0
    a = distances[i, own].mean()
    b = min(distances[i, clusters == c].mean() for c in set(clusters) - {clusters[i]})
    return (b - a) / max(a, b)


@pytest.mark.parametrize("method", ["pearson", "euclidean"])
def test_silhouettes_are_exact_even_where_consensus_takes_a_part(assess, rng, monkeypatch, method):
    monkeypatch.setattr(matrix, "_READ_VALUES", 400)
    for name, most in {"MAX_POOL": 40, "MAX_DRAWN": 25, "MAX_TRACKED": 20}.items():
        monkeypatch.setattr(resampling, name, most)
    values = planted(rng, np.arange(50) % 3)
    folder = assess(values, method, "average")
    found, cuts = (read_table(folder / name) for name in ("confidence.tsv", "clusters.tsv"))
    distances = squareform(pdist(values.T, "correlation" if method == "pearson" else method))
    assert cuts.k8.value_counts().min() == 1
    for k in range(2, 9):
        assert found[f"k{k}"].equals(cuts[f"k{k}"])
        widths = [slow_silhouette(distances, cuts[f"k{k}"].to_numpy(), i) for i in range(50)]
        np.testing.assert_allclose(found[f"silhouette_k{k}"], widths, atol=1e-6)
    assert found.confidence_k3.dropna().tolist() == [1] * 40


def test_consensus_equals_the_slow_version(rng):
    condensed = pdist(rng.normal(size=(25, 3)))
    distances, everyone = squareform(condensed), np.arange(25)
    whole = cut_tree(linkage(condensed, "ward"), 3).ravel()
    seeded = np.random.default_rng
    found = resampling.resample(distances, {3: whole}, "ward.D2", everyone, 30, seeded(1))[3]

    together, overlaps, shares = [], [], []
    for drawn in resampling._draws(25, everyone, 30, seeded(1)):
        assert len(set(drawn)) == 20
        cut = cut_tree(linkage(squareform(distances[drawn][:, drawn]), "ward"), 3).ravel()
        new, old = ([set(drawn[labels == c]) for c in range(3)] for labels in (cut, whole[drawn]))
        together.append(np.full((25, 25), np.nan))
        together[-1][np.ix_(drawn, drawn)] = cut[:, None] == cut
        overlaps.append([max(len(a & b) / len(a | b) for b in new) if a else None for a in old])
        shares.append({i: together[-1][i, list(a - {i})].mean() for a in old for i in a if a - {i}})
    np.testing.assert_allclose(found.matrix, np.nanmean(together, axis=0))
    np.testing.assert_allclose(found.stability, pd.DataFrame(overlaps).mean())
    np.testing.assert_allclose(found.confidence, pd.DataFrame(shares).mean().sort_index())
    assert found.stability.min() < 0.9


@pytest.mark.parametrize(("k", "method"), list(zip([2, 3, 5, 6], MEASURES, strict=True)))
def test_the_planted_k_is_found(suggestion, rng, k, method):
    assert suggestion(planted(rng, rng.integers(k, size=90)), method) == {k: "strong"}


def test_groups_within_groups_are_found(suggestion, rng):
    values = planted(rng, np.arange(80) % 4) + planted(rng, np.arange(80) % 2, effect=1)
    assert suggestion(values) == {4: "strong"}


@pytest.mark.parametrize("method", ["pearson", "euclidean"])
@pytest.mark.parametrize("level", [0, 3])
@pytest.mark.parametrize("factors", [0, 1, 5])
def test_one_cloud_gives_no_suggestion_however_long(suggestion, rng, method, level, factors):
    values = rng.normal(size=(200, 90)) + level * rng.normal(size=(200, 1))
    values += 2 * rng.normal(size=(200, factors)) @ rng.normal(size=(factors, 90))
    assert suggestion(values, method) == {}


def test_an_even_gradient_and_an_outlier_are_not_groups(suggestion, rng):
    values = planted(rng, np.zeros(200, int))
    assert suggestion(values + np.outer(rng.normal(size=200), np.linspace(-3, 3, 200))) == {}
    values[:, 0] += rng.normal(0, 10, 200)
    assert suggestion(values, "euclidean", "average") == {}


def test_the_seed_decides_the_resamples(assess, rng):
    values = rng.normal(size=(30, 20))
    a, b, c = ((assess(values, seed=seed) / "confidence.tsv").read_text() for seed in (1, 1, 2))
    assert a == b != c

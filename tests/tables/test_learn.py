import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import scale

from tilewise.runtime.errors import InputError


def frame_of(values):
    return pd.DataFrame(values).add_prefix("x")


def test_kmeans_on_a_file_sorted_by_cluster(job, rng):
    values = rng.normal(0, 3, (8, 5)).repeat(5000, axis=0) + rng.normal(size=(40_000, 5))
    steps = [{"learn": {"model": "kmeans", "k": 8}}]
    found = job(frame_of(values), steps, blocks=9).frame
    loss = ((values - found.groupby("cluster").transform("mean")) ** 2).sum().sum()
    assert loss < 1.05 * KMeans(8, n_init=5, random_state=0).fit(values).inertia_
    assert found.equals(job(frame_of(values), steps).frame)


@pytest.mark.parametrize("rows", [500, 30_000])
def test_nmf(rows, job, rng):
    values = rng.gamma(1, size=(rows, 4)) @ rng.gamma(1, size=(4, 15))
    values = abs(values + rng.normal(0, 0.2, values.shape))
    found = job(frame_of(values), [{"learn": {"model": "nmf", "k": 4}}]).frame
    weights = found.filter(like="factor").to_numpy()
    assert (weights >= 0).all()
    loss = np.linalg.lstsq(weights, values)[1].sum()
    assert loss < 1.05 * NMF(4, max_iter=2000, random_state=0).fit(values).reconstruction_err_ ** 2


def test_a_neural_network(job, rng):
    x = rng.normal(size=(6000, 3))
    y = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + rng.normal(0, 0.3, len(x))
    frame = frame_of(100 * x + 500).assign(y=y).sort_values("y")
    found = job(frame, [{"learn": {"model": "neural", "target": "y"}}]).frame
    in_memory = MLPRegressor(max_iter=500, random_state=0).fit(scale(x), y).predict(scale(x))
    assert ((found.prediction - found.y) ** 2).mean() < 1.05 * ((in_memory - y) ** 2).mean()


def test_classes_are_predicted_where_the_features_are_known(job, rng):
    frame = frame_of(rng.normal(size=(400, 2)))
    truth = np.where(frame.x0 * frame.x1 > 0, "alike", "unlike")
    frame = frame.assign(kind=np.where(frame.index < 300, truth, None))
    frame.loc[0, "x0"] = np.nan
    found = job(frame, [{"learn": {"model": "neural", "target": "kind"}}]).frame
    assert found.prediction.isna().tolist() == [True] + [False] * 399
    assert (found.prediction == truth)[300:].mean() > 0.9


def test_without_scikit_learn(job, monkeypatch):
    monkeypatch.setattr("tilewise.tables.steps.learn.find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"step 1 \(learn\): it needs scikit-learn; install"):
        job("x\n1\n2\n", [{"learn": {"model": "kmeans", "k": 1}}])


@pytest.mark.parametrize("noise", [0.001, 0.1])
def test_complete_recovers_a_planted_table(noise, job, rng):
    truth = rng.normal(size=(5000, 3)) @ rng.normal(size=(3, 20)) + 10
    seen, is_gap = truth + rng.normal(0, noise, truth.shape), rng.random(truth.shape) < 0.2
    frame = frame_of(np.where(is_gap, np.nan, seen))
    found = job(frame, [{"complete": {"rank": 3}}], blocks=6).frame.to_numpy()
    assert np.sqrt(((found - truth)[is_gap] ** 2).mean()) < noise
    assert (found == seen)[~is_gap].all()

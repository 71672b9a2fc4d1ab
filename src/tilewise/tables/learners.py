"""scikit-learn's incremental estimators, each set up from a sample and then fed batches."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.decomposition import NMF, MiniBatchNMF, non_negative_factorization
from sklearn.neural_network import MLPClassifier, MLPRegressor

from tilewise.runtime.errors import InputError


@dataclass(frozen=True)
class Start:
    """This is what a learner begins with. The rows are a random sample, without missing values."""

    features: np.ndarray
    target: np.ndarray | None
    classes: int  # Or 0 for a target of numbers
    k: int
    hidden: list[int]
    seed: int


@dataclass(frozen=True)
class Learner:
    update: Callable[[np.ndarray, Any], object]  # Of a batch's features and target
    loss: Callable[[np.ndarray, Any], float]
    predict: Callable[[np.ndarray], np.ndarray]
    loss_name: str
    slow_down: Callable[[], None] | None = None  # For when the loss has stopped falling


def kmeans(start: Start) -> Learner:
    """Batches only refine centres, so the best of several whole fits to the sample comes first."""
    first = KMeans(start.k, n_init=10, random_state=start.seed).fit(start.features)
    centres = first.cluster_centers_[np.lexsort(first.cluster_centers_.T[::-1])]
    model = MiniBatchKMeans(
        start.k, init=centres, n_init=1, reassignment_ratio=0, random_state=start.seed
    )
    return Learner(
        lambda x, _: model.partial_fit(x),
        lambda x, _: -model.score(x) / len(x),
        lambda x: model.predict(x) + 1,
        "mean squared distance to the centre",
    )


def nmf(start: Start) -> Learner:
    if start.k > min(start.features.shape):
        raise InputError(f"k is {start.k}, more than the columns or complete rows; lower it")
    first = NMF(start.k, init="nndsvda", max_iter=1000, random_state=start.seed)
    weights = first.fit_transform(start.features)
    model = MiniBatchNMF(start.k, init="custom", forget_factor=1, random_state=start.seed)
    model.partial_fit(start.features, W=weights, H=first.components_ + 1e-12)

    def predict(x: np.ndarray) -> np.ndarray:
        """Use coordinate descent, which gets much closer than the estimator's own updates."""
        return non_negative_factorization(
            x, H=model.components_, n_components=start.k, update_H=False, tol=1e-6, max_iter=500
        )[0]

    return Learner(
        lambda x, _: model.partial_fit(x),
        lambda x, _: float(np.mean((x - predict(x) @ model.components_) ** 2)),
        predict,
        "mean squared error",
    )


def neural(start: Start) -> Learner:
    """Inputs and target are standardised. The step shrinks once the loss stops falling."""
    assert start.target is not None
    centre, spread = start.features.mean(axis=0), start.features.std(axis=0)
    spread[spread == 0] = 1
    shift, scale = (0, 1) if start.classes else (start.target.mean(), start.target.std() or 1)
    kind = MLPClassifier if start.classes else MLPRegressor
    state = np.random.RandomState(start.seed)  # A plain seed would shuffle every batch alike.
    model = kind(
        hidden_layer_sizes=tuple(start.hidden), learning_rate_init=0.004, random_state=state
    )
    classes = {"classes": np.arange(start.classes)} if start.classes else {}

    def predict(x: np.ndarray) -> np.ndarray:
        return model.predict((x - centre) / spread) * scale + shift

    def loss(x: np.ndarray, y: np.ndarray) -> float:
        if not start.classes:
            return float(np.mean((predict(x) - y) ** 2))
        chances = model.predict_proba((x - centre) / spread)[np.arange(len(y)), y.astype(int)]
        return float(-np.log(chances.clip(1e-15)).mean())

    def slow_down() -> None:
        model._optimizer.learning_rate_init /= 4  # There is no public way, short of starting anew.

    return Learner(
        lambda x, y: model.partial_fit((x - centre) / spread, (y - shift) / scale, **classes),
        loss,
        predict,
        "log loss" if start.classes else "mean squared error",
        slow_down,
    )


LEARNERS = {"kmeans": kmeans, "nmf": nmf, "neural": neural}

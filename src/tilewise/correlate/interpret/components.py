"""The first two principal components of the most variable features."""

from typing import NamedTuple, Self

import numpy as np

from tilewise.correlate.arithmetic import ratio, row_means
from tilewise.correlate.cluster.partitions import indicators

MOST_VARIABLE = 1000


class Components(NamedTuple):
    scores: np.ndarray  # Samples by two
    shares: np.ndarray  # Of the variance

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        """The features are centred but not scaled, and a missing value is put at their mean."""
        x = centred(values)
        is_wide = x.shape[1] > len(x)
        squares, vectors = np.linalg.eigh(x @ x.T if is_wide else x.T @ x)
        squares, vectors = np.maximum(squares[:-3:-1], 0), vectors[:, :-3:-1]
        scores, shares = np.zeros((x.shape[1], 2)), np.zeros(2)
        scores[:, : len(squares)] = x.T @ vectors if is_wide else vectors * np.sqrt(squares)
        shares[: len(squares)] = squares / (np.square(x).sum() or 1)
        return cls(scores * np.where((scores**3).sum(axis=0) < 0, -1, 1), shares)


def centred(values: np.ndarray) -> np.ndarray:
    return np.asarray(np.nan_to_num(values - row_means(values)))


def share_explained(values: np.ndarray, groups: np.ndarray, covariates: np.ndarray) -> float:
    """Return the share of the features' variance that the groups explain beyond the covariates."""
    x = centred(values)

    def explained(*terms: np.ndarray) -> float:
        axes, sizes, _ = np.linalg.svd(np.hstack(terms), full_matrices=False)
        return float(np.square(x @ axes[:, sizes > 1e-9 * sizes[0]]).sum())

    gain = explained(indicators(groups), covariates)
    gain -= explained(np.ones((len(groups), 1)), covariates)
    return max(gain, 0) / float(np.square(x).sum() or 1)


def z_scores_of(values: np.ndarray) -> np.ndarray:
    """Give each feature a mean of 0 and a spread of 1. A missing value stays so."""
    x, is_missing = centred(values), np.isnan(values)
    squares = ratio(np.square(x).sum(axis=1), (~is_missing).sum(axis=1) - 1)
    return np.where(is_missing, np.nan, ratio(x, np.sqrt(squares)[:, None]))

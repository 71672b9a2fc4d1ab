"""Small operations on arrays that have an answer for zeros and ties."""

import numpy as np


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Divide, with NaN where the whole is 0."""
    return part / np.where(whole > 0, whole, np.nan)


def row_means(values: np.ndarray) -> np.ndarray:
    """Return a column with the mean of each row's known values, or NaN where it has none."""
    return ratio(np.nansum(values, axis=1), (~np.isnan(values)).sum(axis=1))[:, None]


def highest(scores: np.ndarray, count: int) -> np.ndarray:
    """Return where the highest positive scores are, in order. Of equals, the earlier lead."""
    found = np.flatnonzero(scores > 0)
    if len(found) > count:
        found = found[scores[found] >= np.partition(scores[found], -count)[-count]]
    return found[np.argsort(-scores[found], kind="stable")[:count]]


def unit_rows(values: np.ndarray) -> np.ndarray:
    """Scale each row to a length of 1, unless it is all zeros."""
    lengths = np.sqrt(np.einsum("ij,ij->i", values, values))
    return np.asarray(values / np.where(lengths > 0, lengths, 1)[:, None])


def squares_between(products: np.ndarray) -> np.ndarray:
    """Return the squared distances between points, given their inner products."""
    lengths = products.diagonal()
    return np.asarray(np.maximum(lengths + lengths[:, None] - 2 * products, 0))

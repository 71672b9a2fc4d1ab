"""The choice of the most variable features."""

from collections.abc import Callable, Iterable

import numpy as np

from tilewise.correlate.prepare.submatrix import Submatrix


def most_variable(read: Callable[[], Iterable[Submatrix]], features: int, top: int) -> np.ndarray:
    """Mark the `top` features of highest variance, in two passes. Of equals, the earlier win."""
    counts, totals, squares = np.zeros((3, features))
    for sub in read():
        counts[sub.features] += np.count_nonzero(~np.isnan(sub.values), axis=1)
        totals[sub.features] += np.nansum(sub.values, axis=1)
    means = totals / np.maximum(counts, 1)
    for sub in read():
        squares[sub.features] += np.nansum((sub.values - means[sub.features, None]) ** 2, axis=1)
    variances = np.where(counts > 1, squares / np.maximum(counts - 1, 1), -1)

    # Rounded to 40 bits, so that equal variances stay equal whatever the order of summation.
    fractions, exponents = np.frexp(variances)
    variances = np.ldexp(np.round(fractions * 2.0**40), exponents)
    chosen = np.zeros(features, bool)
    chosen[np.argsort(-variances, kind="stable")[:top]] = True
    return chosen

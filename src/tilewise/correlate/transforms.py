"""What is done to the values before they are compared: a transform, then the choice of features."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tilewise.correlate.pieces import Band
from tilewise.errors import InputError

if TYPE_CHECKING:
    from tilewise.text.strips import Strip


@dataclass(frozen=True)
class Transform:
    apply: Callable[[np.ndarray], np.ndarray] = np.asarray
    refuses: Callable[[np.ndarray], np.ndarray] | None = None
    needs: str = ""
    per_million: bool = False  # Each sample is first scaled to a total of a million.


def _log2_plus_one(values: np.ndarray) -> np.ndarray:
    return np.log2(values + 1)


TRANSFORMS = {
    "none": Transform(),
    "log2": Transform(_log2_plus_one, lambda values: values <= -1, "values above -1"),
    "log_cpm": Transform(_log2_plus_one, lambda values: values < 0, "counts of 0 or more", True),
}


def check_domain(strip: "Strip", name: str) -> "Strip":
    transform = TRANSFORMS[name]
    if transform.refuses and (refused := transform.refuses(strip.values)).any():
        row, column = np.argwhere(refused)[0]
        raise InputError(
            f"{strip.place(row, column)}: transform {name} cannot take "
            f"{strip.values[row, column]:g}, as it needs {transform.needs}; "
            "if the values are logs already, set transform: none"
        )
    return strip


def sample_totals(bands: Iterable[Band], samples: int) -> np.ndarray:
    totals = np.zeros(samples)
    for band in bands:
        totals[band.samples] += np.nansum(band.values, axis=0)
    return totals


def most_variable(bands: Callable[[], Iterable[Band]], features: int, top: int) -> np.ndarray:
    """A mask of the `top` features of highest variance. Of equals, the earlier are taken."""
    counts, totals, squares = np.zeros((3, features))
    for band in bands():
        counts[band.features] += np.count_nonzero(~np.isnan(band.values), axis=1)
        totals[band.features] += np.nansum(band.values, axis=1)
    means = totals / np.maximum(counts, 1)
    for band in bands():
        squares[band.features] += np.nansum((band.values - means[band.features, None]) ** 2, axis=1)
    variances = np.where(counts > 1, squares / np.maximum(counts - 1, 1), -1)

    # Rounded to 40 bits, so that equal variances stay equal whatever the order of summation.
    fractions, exponents = np.frexp(variances)
    variances = np.ldexp(np.round(fractions * 2.0**40), exponents)
    chosen = np.zeros(features, bool)
    chosen[np.argsort(-variances, kind="stable")[:top]] = True
    return chosen

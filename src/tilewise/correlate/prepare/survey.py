"""The figures from which a study's kind of values is told. No order of samples changes them."""

from dataclasses import dataclass
from math import inf, nan
from typing import Any

import numpy as np

from tilewise.correlate.prepare.samples import Samples


@dataclass(frozen=True)
class Survey:
    lowest: float
    least_positive: float
    mean_positive: float
    at_lowest: float  # The share of values that repeat their sample's lowest
    whole: float  # The share of positive values that are whole numbers
    under_half: float  # The share of positive values under 10 that are under 0.5
    skew: float  # How many times further the 95th percentile is from the median than the 5th
    usual_largest: float  # Of a sample
    usual_total: float
    unevenness: float  # The 90th percentile of the samples' totals over the 10th
    usual_means: tuple[float, float]  # The quartiles of the features' means


def survey(samples: Samples) -> Survey:
    rows, sums = [], np.zeros(samples.features)
    for row, positive_part in samples.map(lambda values: (_summary(values), np.fmax(values, 0))):
        rows += [row] if row else []
        sums += positive_part
    lowest, least, largest, skews, totals, *counts = np.array(rows).T
    present, at_lowest, positive, whole, under_half, under_ten = np.sum(counts, axis=1)
    low, middle, high = np.quantile(totals, [0.1, 0.5, 0.9])
    return Survey(
        lowest=lowest.min(),
        least_positive=least.min(),
        mean_positive=totals.sum() / positive,
        at_lowest=at_lowest / present,
        whole=whole / positive,
        under_half=under_half / under_ten if under_ten else nan,
        skew=float(np.median(skews)),
        usual_largest=float(np.median(largest)),
        usual_total=middle,
        unevenness=high / low,
        usual_means=tuple(np.quantile(sums / samples.count, [0.25, 0.75])),
    )


def _summary(values: np.ndarray) -> list[float]:
    """Return a sample's part in the figures, or nothing if it has no positive value."""
    ordered = np.sort(values)
    ordered = ordered[: ordered.searchsorted(nan)]
    positive = ordered[ordered.searchsorted(0, "right") :]
    if not len(positive):
        return []
    low, middle, high = ordered[(np.array([0.05, 0.5, 0.95]) * len(ordered)).astype(int)]
    skew = (high - middle) / (middle - low) if middle > low else inf
    counts: list[Any] = [
        len(ordered),
        ordered.searchsorted(ordered[0], "right") - 1,
        len(positive),
        np.count_nonzero(positive == positive.round()),
        *positive.searchsorted([0.5, 10]),
    ]
    return [ordered[0], positive[0], positive[-1], skew, positive.sum(), *counts]

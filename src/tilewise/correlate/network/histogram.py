"""A count of all the pairs that were tested, in the bins that `significance` describes."""

import numpy as np

from tilewise.correlate.network.panels import Comparison
from tilewise.correlate.network.significance import BINS, MAX_DEVIATE, least_deviates
from tilewise.runtime.compiling import kernel


def histogram(found: Comparison, length: int, error: float) -> np.ndarray:
    counts = np.zeros((2, BINS + 1), np.int32)
    values, overlaps = found.values, found.overlaps
    if found.deviates is not None:
        deviates = np.where(np.isnan(values), np.nan, found.deviates / MAX_DEVIATE)
        _count(deviates.astype(np.float32), error, counts[1])
    elif overlaps is None:
        _count(values, error, counts[0])
    else:
        whole = overlaps == length
        deviates = least_deviates(values, overlaps) / MAX_DEVIATE
        _count(values[whole].astype(np.float32)[None], error, counts[0])
        _count(deviates[~whole].astype(np.float32)[None], 2.0**-22, counts[1])
    return counts[:, :BINS]


@kernel
def _count(levels: np.ndarray, error: float, counts: np.ndarray) -> None:
    """Bin absolute levels from 0 to 1, less their error. The last count takes the NaN."""
    bins = np.empty(levels.shape[1], np.uint32)
    lowest, highest = np.float32(0), np.float32(BINS - 1)
    scale, less = np.float32(BINS), np.float32(error)
    for i in range(len(levels)):
        row = levels[i]
        for j in range(len(row)):
            place = (abs(row[j]) - less) * scale
            place = lowest if place < lowest else place
            place = highest if place > highest else place
            bins[j] = np.int32(place if place == place else scale)
        for j in range(len(row)):
            counts[bins[j]] += 1

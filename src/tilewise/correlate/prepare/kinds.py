"""Telling from a study's values what they are: counts, intensities, or something to leave alone."""

from enum import Enum
from functools import partial

import numpy as np

from tilewise.correlate.prepare.samples import Samples
from tilewise.correlate.prepare.survey import survey

SMALL = 100  # Logs, proportions and percentages never exceed this.
FEWEST_FEATURES, FEWEST_COUNTED = 50, 20  # Fewer may be unlike measurements.

_SKEWED = 2.5  # As a log-normal is whose values typically differ 1.75-fold from their median
_UNEVEN = 1.5
_LARGEST_LOG = 40
_OFTEN = 0.2
_MOST_PER_MILLION = 3e6


class Kind(Enum):
    COUNTS = "raw counts"
    ESTIMATED_COUNTS = "estimated counts"
    INTENSITIES = "skewed, such as intensities or TPM"
    RATIOS = "ratios"
    ALL_SMALL = f"none is above {SMALL}, as with logs, ratios or proportions"
    MOSTLY_SMALL = f"few samples have any above {SMALL}, as with logs or ratios"
    FEW = "there are too few features to tell what they are"
    OTHER = "neither counts nor skewed"


def judge(samples: Samples, largest: float) -> Kind:
    """Tell what the values are. The largest is known from reading, and spares logs a pass."""
    if largest <= SMALL:
        return Kind.ALL_SMALL
    if samples.features < FEWEST_COUNTED:
        return Kind.FEW
    seen = survey(samples)
    if seen.usual_largest <= SMALL and seen.whole < _OFTEN:
        return Kind.MOSTLY_SMALL
    if not (seen.skew > _SKEWED or (seen.lowest >= 0 and seen.unevenness > _UNEVEN)):
        return Kind.OTHER
    # Whole intensities are told from counts by a floor that they were raised to, or by their size.
    has_floor = seen.lowest > 1 and seen.at_lowest > 0.02
    if seen.whole == 1 and seen.lowest >= 0 and seen.least_positive < 1000 and not has_floor:
        return Kind.COUNTS
    if samples.features < FEWEST_FEATURES:
        return Kind.FEW
    # Estimates are often whole, or else seldom far below one read. So is FPKM without its faint
    # features, which never adds up to a deep library. TPM has the same total in all samples.
    seldom = 0.15 if seen.usual_total > _MOST_PER_MILLION else 0.02
    is_counted = seen.whole > _OFTEN or (seen.under_half < seldom and seen.at_lowest > 0.01)
    if is_counted and seen.lowest == 0 and seen.least_positive < 5 and seen.unevenness > 1.01:
        return Kind.ESTIMATED_COUNTS
    low, high = seen.usual_means
    return Kind.RATIOS if seen.lowest > 0 and low > 0.5 and high < 4 else Kind.INTENSITIES


def are_logs(samples: Samples) -> bool:
    """Tell whether values are logs: small, not whole, and without the long tail of amounts."""
    largest = np.median([*samples.map(partial(np.fmax.reduce, initial=0))])
    if not 1 < largest <= _LARGEST_LOG:
        return False
    seen = survey(samples)
    are_percentages = abs(seen.usual_total - 100) < 1
    return seen.whole < 1 and not are_percentages and seen.usual_largest < 100 * seen.mean_positive

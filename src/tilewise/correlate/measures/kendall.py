"""Kendall's tau-b, as R's `cor(method = "kendall", use = "pairwise.complete.obs")`.

Walk the positions in the order of x. At each, the earlier positions with a lower y are its
concordant pairs, and a counter (`counters`) knows their number. One x is walked against four y at
once, so that the processor has other work while it waits on one counter. Gaps in x are not walked,
and gaps in y are skipped. Every count is an exact integer.

Ties decide between two walks: `few_ties` for measurements, and `many_ties` for counts.
Short vectors are not walked at all, but compared bit by bit (`signs`).
"""

from functools import partial

import numpy as np

from tilewise.correlate.measures import few_ties, many_ties, signs
from tilewise.correlate.measures.counters import LANES
from tilewise.correlate.measures.keys import load_keys, sort_keys, sweep
from tilewise.correlate.measures.vectors import Vectors

_MOSTLY = 0.8  # Gaps shorten a walk, but add to the work of `signs`.


def compare(
    left: Vectors, right: Vectors, threads: int, single: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    x, y = load_keys(left, right)
    if left.length <= signs.MAX_LENGTH and min(x.share_present, y.share_present) > _MOSTLY:
        return signs.compare(x, y, threads)
    highest, tied_pairs = max(x.highest, y.highest), max(x.tied_pairs, y.tied_pairs)
    every = np.ones((left.width, right.width), bool)
    # Mending a tied pair costs about twice what the bits of `few_ties` save on a position.
    if tied_pairs <= left.length // 2:
        prepare = partial(few_ties.prepare, highest=highest, tied_pairs=tied_pairs)
        values, overlaps = sweep(x, y, every, prepare, few_ties.compare, LANES, threads)
    else:
        sort = partial(sort_keys, highest=highest)
        values, overlaps = sweep(x, y, every, sort, many_ties.compare, LANES, threads)
    return values, overlaps

"""Counts: a filter, TMM (Robinson and Oshlack, Genome Biology 2010), and log2 counts per million.

The result is that of edgeR's `cpm(calcNormFactors(DGEList(kept)), log = TRUE)`.
"""

from math import log2

import numpy as np

from tilewise.correlate.prepare.preparation import Preparation, check_totals
from tilewise.correlate.prepare.samples import Samples
from tilewise.runtime.compiling import kernel
from tilewise.runtime.errors import InputError, counted

# Three samples are the least that count as a group, so a marker of any group stays.
ENOUGH_COUNTS, ENOUGH_SAMPLES = 5, 3
_RATIO_TRIM, _ABUNDANCE_TRIM = 0.3, 0.05  # From each end
_PRIOR_COUNT = 2


def log_tmm(samples: Samples) -> Preparation:
    needed = min(ENOUGH_SAMPLES, (samples.count + 1) // 2)
    kept = sum(samples.map(lambda counts: counts >= ENOUGH_COUNTS), np.zeros(1, int)) >= needed
    rule = f"{ENOUGH_COUNTS} or more in {counted(needed, 'sample')}"
    if not kept.any():
        raise InputError(
            f"{samples.name}: there are too few counts, as no feature has {rule}; "
            "set transform: log_cpm or none"
        )
    sizes = effective_sizes(samples, kept)
    priors = _PRIOR_COUNT * sizes / sizes.mean()
    scales = 1e6 / (sizes + 2 * priors)

    def apply(counts: np.ndarray, among: slice) -> np.ndarray:
        values = counts + priors[among]
        values *= scales[among]
        return np.log2(values, out=values)

    done = f"TMM and log2 CPM, of the {counted(int(kept.sum()), 'feature')} with {rule}"
    method = (
        f"features with at least {ENOUGH_COUNTS} counts in {counted(needed, 'sample')} were kept, "
        "and counts were normalised by the trimmed mean of M-values (TMM) and converted to log2 "
        "counts per million, as in edgeR"
    )
    return Preparation(done, apply, kept, method, is_of_counts=True)


def effective_sizes(samples: Samples, kept: np.ndarray) -> np.ndarray:
    """Return each library's size among the kept features, times its TMM factor."""
    rows = np.flatnonzero(kept)

    def summary(counts: np.ndarray) -> tuple[float, float, float]:
        counts = np.nan_to_num(counts[rows], copy=False)
        return _total(counts), np.quantile(counts, 0.75), np.sqrt(counts).sum()

    sizes, quartiles, breadths = np.array([*samples.map(summary)]).T
    check_totals(sizes, samples, "counts of the kept features")
    quartiles /= sizes
    # The reference is the most typical sample or, where most are mostly zeros, the broadest.
    scores = -np.abs(quartiles - quartiles.mean()) if np.median(quartiles) else breadths
    reference = samples[int(scores.argmax())][rows]
    logs = np.array([*samples.map(lambda counts: trimmed_mean_ratio(counts[rows], reference))])
    return np.asarray(sizes * 2 ** (logs - logs.mean()))


def trimmed_mean_ratio(counts: np.ndarray, reference: np.ndarray) -> float:
    """Return the mean log2 ratio of two samples' shares, each weighted by its precision, without
    the features of the most extreme ratios and abundances."""
    ratios, abundances, variances = _compare(counts, _total(counts), reference, _total(reference))
    if not ratios.any():
        return 0.0
    inner = _is_inner(ratios, _RATIO_TRIM) & _is_inner(abundances, _ABUNDANCE_TRIM)
    return float(np.average(ratios[inner], weights=1 / variances[inner])) if inner.any() else 0.0


def _total(counts: np.ndarray) -> float:
    """Sum in extended precision, as R does, since a total's last bit also decides ties."""
    return float(np.nansum(counts, dtype=np.longdouble))


@kernel
def _compare(
    counts: np.ndarray, size: float, reference: np.ndarray, reference_size: float
) -> np.ndarray:
    """Return M, A and the variance of M for the features that both samples have.

    Small counts tie often, and a logarithm's last bit decides whether they do. So these are the C
    library's logarithms, as R's are, and not numpy's.
    """
    found, filled = np.empty((3, len(counts))), 0
    for i in range(len(counts)):
        own, other = counts[i], reference[i]
        if own > 0 and other > 0:
            share, other_share = own / size, other / reference_size
            found[0, filled] = log2(share / other_share)
            found[1, filled] = (log2(share) + log2(other_share)) / 2
            found[2, filled] = 1 / own - 1 / size + 1 / other - 1 / reference_size
            filled += 1
    return found[:, :filled]


def _is_inner(values: np.ndarray, trim: float) -> np.ndarray:
    """Mark the values that are left after trimming, where equal values go by their mean rank."""
    ordered, cut = np.sort(values), int(len(values) * trim)
    low, high = ordered[cut], ordered[-1 - cut]
    inner = (low <= values) & (values <= high)
    for edge in low, high:
        rank = (ordered.searchsorted(edge, "left") + 1 + ordered.searchsorted(edge, "right")) / 2
        if not cut + 1 <= rank <= len(values) - cut:
            inner &= values != edge
    return np.asarray(inner)

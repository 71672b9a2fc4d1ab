"""Intensities, TPM and the like: each sample's scale is removed, and a generalised log is taken.

Such values have an error that grows with them, and near zero one that does not. The inverse
hyperbolic sine evens out both (Huber et al., Bioinformatics 2002): it is a logarithm well above
its *cofactor*, and a straight line through zero below it, so zeros and negatives need no rule.
"""

import numpy as np

from tilewise.correlate.prepare.preparation import Preparation, check_totals
from tilewise.correlate.prepare.samples import Samples

# The cofactor is this quantile of the positive values. The more values are zero or negative, the
# further up the noise reaches, so their share is added.
_LEAST_NOISE, _MOST_NOISE = 0.05, 0.4


def generalised_log(samples: Samples) -> Preparation:
    totals, profile = [], np.zeros(samples.features)
    for total, shares in samples.map(_shares):
        totals.append(total)
        profile += shares
    check_totals(np.array(totals), samples, "positive values")
    high = np.flatnonzero(profile >= np.median(profile[profile > 0]))

    def scale_and_noise(values: np.ndarray) -> tuple[float, float]:
        ratios, positive = values[high] / profile[high], values[values > 0]
        noise = _LEAST_NOISE + np.count_nonzero(values <= 0) / np.count_nonzero(~np.isnan(values))
        ratios = ratios[ratios > 0] if (ratios > 0).any() else positive.sum() / profile.sum()
        return float(np.median(ratios)), float(np.quantile(positive, min(noise, _MOST_NOISE)))

    scales, noises = np.array([*samples.map(scale_and_noise)]).T
    scales /= np.exp(np.log(scales).mean())
    cofactor = float(np.median(noises / scales))

    def apply(values: np.ndarray, among: slice) -> np.ndarray:
        values = np.arcsinh(values / (scales[among] * cofactor))
        return np.asarray(values / np.log(2) + np.log2(cofactor / 2))

    return Preparation(
        f"each sample's scale is removed, and values well above {cofactor:.3g} become their log2",
        apply,
        method="each sample was scaled by its median ratio to the mean profile, and transformed by "
        f"the inverse hyperbolic sine with a cofactor of {cofactor:.3g}, on the log2 scale",
    )


def _shares(values: np.ndarray) -> tuple[float, np.ndarray]:
    positive = np.fmax(values, 0)
    total = float(positive.sum())
    return total, positive / (total or 1)

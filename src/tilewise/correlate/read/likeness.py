"""Whether a column's values could be a sample's, judged beside columns that are taken for samples.

Each test asks that those agree among themselves, so in a table of mixed measurements none fails.
"""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

_FEWEST, _ENOUGH = 3, 8  # Rows, to tell the kind of a column and its course
_FAR, _NEARLY_ALL = 30, 0.9
_AGREEING, _SLACK, _UNRELATED = 0.7, 0.25, 0.4  # Correlations


class Likeness(NamedTuple):
    is_other_kind: bool = False  # Such as whole among fractions, or between 0 and 1 among counts
    is_far: bool = False  # In size, and not as a failed sample is, by its zeros
    follows: bool = False  # It rises and falls with the samples, as they do with each other.
    strays: bool = False  # They agree with each other, and not with it.
    is_as_wide: bool = False  # Its low and its high values are about theirs.
    samples_agree: bool = False  # They are correlated with each other.
    is_judged: bool = False  # There are rows enough to have seen a difference.

    @property
    def differs(self) -> bool:
        return self.is_other_kind or self.is_far or self.strays

    @property
    def is_as_a_sample(self) -> bool:
        return self.follows and not self.differs


def is_whole(values: np.ndarray) -> bool:
    return bool((present(values) % 1 == 0).all())


def is_probability(values: np.ndarray) -> bool:
    return bool(((values := present(values)) >= 0).all() and (values <= 1).all())


def present(values: np.ndarray) -> np.ndarray:
    return values[np.isfinite(values)]


def compare(column: np.ndarray, samples: np.ndarray) -> Likeness:
    """`samples` has a row for each sample."""
    own = present(column)
    others = [values for values in map(present, samples) if np.count_nonzero(values) >= _FEWEST]
    if np.count_nonzero(own) < _FEWEST or not others:
        return Likeness()
    sizes, size = [_size(values) for values in others], _size(own)
    is_sparse = 3 * np.count_nonzero(own == 0) > len(own)
    is_far = size > _FAR * max(sizes) or (_FAR * size < min(sizes) and not is_sparse)
    is_judged = len(own) >= _ENOUGH
    mutual, related = _correlations(column, samples) if is_judged else (np.nan, np.nan)
    return Likeness(
        _is_other_kind(own, others),
        is_far,
        mutual > _UNRELATED and related > max(mutual - _SLACK, _UNRELATED),
        mutual > _AGREEING and related < _UNRELATED and not is_sparse,
        _is_as_wide(own, others),
        mutual > _AGREEING,
        is_judged,
    )


def _size(values: np.ndarray) -> float:
    return float(np.median(np.abs(values[values != 0])))


def _is_as_wide(own: np.ndarray, others: list[np.ndarray]) -> bool:
    ends = np.array([np.quantile(np.arcsinh(values), [0.1, 0.9]) for values in (own, *others)])
    usual = np.median(ends[1:], axis=0)
    return bool((np.abs(ends[0] - usual) <= 0.2 * np.ptp(usual)).all())


def _fractions(values: np.ndarray) -> float:
    return float((values[values != 0] % 1 != 0).mean())


def _is_other_kind(own: np.ndarray, others: list[np.ndarray]) -> bool:
    def nearly_all(test: Callable[[np.ndarray], object]) -> bool:
        return sum(map(bool, map(test, others))) >= _NEARLY_ALL * len(others)

    is_long, negatives = len(own) >= _ENOUGH, (own < 0).mean()
    return bool(
        (_fractions(own) == 0 and nearly_all(lambda v: _fractions(v) > (0.5 if is_long else 0.9)))
        or (_fractions(own) > 0.5 and all(_fractions(v) == 0 for v in others))
        or (is_probability(own) and not is_whole(own) and nearly_all(lambda v: _size(v) > 2))
        or (is_long and np.ptp(own) == 0 and nearly_all(np.ptp))
        or (is_long and negatives > 0.2 and all(v.min() >= 0 and _size(v) > 2 for v in others))
        or (
            len(own) > 2 * _ENOUGH and not negatives and nearly_all(lambda v: (v < 0).mean() > 0.25)
        )
    )


def _correlations(column: np.ndarray, samples: np.ndarray) -> tuple[float, float]:
    """Return the usual rank correlation among the samples, and that of the column with them."""
    if len(samples) < 2:
        return np.nan, np.nan
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Some are constant.
        ranks = np.array([_ranks(values) for values in (column, *samples)])
        r = np.corrcoef(ranks)
        mutual = r[1:, 1:][np.triu_indices(len(samples), 1)]
        return float(np.nanmedian(mutual)), float(np.nanmedian(r[0, 1:]))


def _ranks(values: np.ndarray) -> np.ndarray:
    """Rank the values, with the missing ones in the middle."""
    known = np.sort(present(values))
    ranks = np.searchsorted(known, values) + np.searchsorted(known, values, "right")
    return np.where(np.isfinite(values), ranks, len(known))

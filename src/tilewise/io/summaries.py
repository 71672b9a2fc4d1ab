"""The totals, means and the like that people put among a table's rows, or its columns.

One is told by its values, which are the statistic of the others to within rounding. Its label only
says where to look, and how much of a coincidence to ask for. Evidence is counted in digits: a sum
of 3,928 that is right to 1 gives between three and four.
"""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

_STATISTICS: dict[str, tuple[str, Callable[..., Any]]] = {
    "sum": (
        r"(grand|sub|row|col)?(totals?|sums?)|totale|totaal|totaux|summe|suma|somme|gesamt|合[計计]|all|overall",
        np.nansum,
    ),
    "mean": (r"(base|row|col)?(means?|averages?|avg)|mittelwert|moyenne|平均", np.nanmean),
    "count": ("count", lambda values, axis: np.isfinite(values).sum(axis)),
    "median": ("median", np.nanmedian),
    "minimum": ("min|minimum", np.nanmin),
    "maximum": ("max|maximum", np.nanmax),
    "spread": ("sd|std|stdev|stddev|deviation", partial(np.nanstd, ddof=1)),
    "variance": ("var|variance", partial(np.nanvar, ddof=1)),
}
_ORDERS = "median", "minimum", "maximum"  # These equal one of the values, which is less telling.
_WORD = re.compile("|".join(f"(?P<{name}>{words})" for name, (words, _) in _STATISTICS.items()))
_HINT = re.compile(
    "tot|sum|som|ges|all|mea|av|mit|moy|med|min|max|sd|std|dev|var|count|合|平"
)  # Of those words
_TOTAL = re.compile(r"(.*\W)?(grand|sub)?totals?\W*|\W*(sub)?totals?(:| for| of).*", re.IGNORECASE)
_PLAIN = re.compile(rf"{_TOTAL.pattern}|\W*(sum|mean|average|avg)\W*", re.IGNORECASE)
_PLAIN_DIGITS, _NAMED_DIGITS, _UNNAMED_DIGITS = 0.7, 2, 6  # By how much a label says
_LONGEST_LABEL, _MOST_NAMED, _MOST_OF_ALL, _MOST_DECIMALS = 40, 2000, 20, 9
_MOST_FOR_RUNS = 200


class Summaries(NamedTuple):
    found: dict[int, str]  # The statistic of each, by its place
    unproven: list[int]  # Those at an end that are called totals, and are only the largest


def statistic_named(label: str) -> str | None:
    """Return the statistic that a label's first or last word names."""
    if len(label) > _LONGEST_LABEL or not _HINT.search(label.lower()):
        return None
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{3})(?=[A-Z])", " ", label).lower())
    kind = next((m.lastgroup for w in words[-1:] + words[:1] if (m := _WORD.fullmatch(w))), None)
    return None if kind == "count" and len(words) > 1 else kind  # As of the sample wt_1_count


def statistics_named(labels: Sequence[str]) -> dict[int, str]:
    """Do the same for many labels, of which few need a close look."""
    text = "\0".join(labels).encode(errors="replace").lower()
    hints = [
        m.start() for hint in _HINT.pattern.split("|") for m in re.finditer(hint.encode(), text)
    ]
    likely = np.searchsorted(np.flatnonzero(np.frombuffer(text, np.uint8) == 0), hints).tolist()
    return {
        i: kind for i in sorted({*likely}) if (kind := statistic_named("".join(labels[i : i + 1])))
    }


def find_summaries(labels: Sequence[str], values: np.ndarray, is_mixed: bool = False) -> Summaries:
    """Judge the rows of `values`. If it `is_mixed`, its columns are of different kinds, of which
    a row of totals may add up only some."""
    named = dict([*statistics_named(labels).items()][-_MOST_NAMED:])
    is_plain = np.ones(len(labels), bool)
    is_plain[[*named]] = False
    if len(plain := np.flatnonzero(is_plain)) < 2:
        return Summaries({}, [])
    found, unproven = {}, []
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # All may be missing.
        for i, kind in named.items():
            is_at_end, is_plainly_so = not plain[0] < i < plain[-1], _PLAIN.fullmatch(labels[i])
            # A gene called MIN may be the least, by being zero, and Max may be the oldest.
            is_alone = not (is_at_end and len(named) > 1)
            if is_alone and kind in (*_ORDERS, "count") and (is_mixed or not np.ptp(values[i]) > 0):
                continue
            if is_mixed and not (is_at_end or _TOTAL.fullmatch(labels[i])):
                continue
            digits = _best_digits(i, kind, labels, values, is_plain, is_mixed)
            if digits >= (_PLAIN_DIGITS if is_plainly_so or not is_alone else _NAMED_DIGITS):
                found[i] = kind
            elif is_at_end and kind == "sum" and _is_largest(i, values, plain):
                unproven += [i] if is_plainly_so or digits >= _PLAIN_DIGITS else []
        found |= dict(_unnamed(labels, values, plain, is_mixed))
    return Summaries(dict(sorted(found.items())), unproven)


def _best_digits(
    at: int,
    kind: str,
    labels: Sequence[str],
    values: np.ndarray,
    is_plain: np.ndarray,
    is_mixed: bool,
) -> float:
    """Return the evidence for the group of rows that a named one fits best."""
    plain, row = np.flatnonzero(is_plain), values[at]
    groups = []
    if not plain[0] < at < plain[-1] or len(labels) - len(plain) < _MOST_OF_ALL:
        groups += [plain, np.arange(plain[0], plain[-1] + 1)]
    if kind == "sum" or not is_mixed:
        groups += _neighbours(at, labels, is_plain)
    needs_all = not (is_mixed and kind == "sum")
    digits = [_digits(row, values[g], kind, needs_all) for g in groups if len(g) > needs_all]
    if kind in ("sum", "mean") and not is_mixed and _is_of_a_run(row, values[plain], kind):
        digits.append(_UNNAMED_DIGITS)
    return max(digits, default=0)


def _unnamed(
    labels: Sequence[str], values: np.ndarray, plain: np.ndarray, is_mixed: bool
) -> Iterator[tuple[int, str]]:
    """Try the first, the last and the largest row for the sum or the mean of the rest."""
    for i in {plain[0], plain[-1], plain[np.nansum(values[plain], axis=1).argmax()]}:
        others, is_blank = plain[plain != i], not labels[i]
        fields = slice(None) if is_mixed else [np.nan_to_num(np.abs(values[i])).argmax()]
        for kind in ("sum", "mean") if len(others) > 2 - is_blank else ():
            if _digits(values[i, fields], values[:, fields][others], kind, False):  # A first look
                digits = _digits(values[i], values[others], kind, not (is_mixed and is_blank))
                if digits >= (_NAMED_DIGITS if is_blank else _UNNAMED_DIGITS):
                    yield int(i), kind


def _neighbours(at: int, labels: Sequence[str], is_plain: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the groups that a subtotal may be of: the run before it, the run after it, and those
    that are called as it is, as ctrl_1 and ctrl_2 are for ctrl_mean."""
    for step in -1, 1:
        ahead = is_plain[at + 1 :] if step > 0 else is_plain[:at][::-1]
        if ahead.any():
            run = ahead[(start := int(ahead.argmax())) :]
            yield at + step * (1 + start + np.arange(len(run) if run.all() else run.argmin()))
    stem = [word for word in re.findall(r"[^\W_]+", labels[at]) if not statistic_named(word)]
    if stem and len(labels) < 20_000:
        yield np.flatnonzero(is_plain & np.array([stem[0] in label for label in labels]))


def _is_of_a_run(row: np.ndarray, others: np.ndarray, kind: str) -> bool:
    """Try every run of a few rows, which is so many tries that it takes strong evidence."""
    if len(others) > _MOST_FOR_RUNS:
        return False
    field = np.nan_to_num(np.abs(row)).argmax()
    sums = np.append(0, np.nancumsum(others[:, field]))
    starts, stops = np.triu_indices(len(sums), 2)
    expected = (sums[stops] - sums[starts]) / (stops - starts if kind == "mean" else 1)
    return any(
        _digits(row, others[starts[i] : stops[i]], kind, True) >= _UNNAMED_DIGITS
        for i in np.abs(expected - row[field]).argsort()[:3]
    )


def _digits(row: np.ndarray, others: np.ndarray, kind: str, needs_all: bool) -> float:
    """Measure how unlikely it is that a row would come so close to the statistic by chance."""
    expected = _STATISTICS[kind][1](others, axis=0)
    rounding = _last_place(others[:100]).min(axis=0)
    rounding = np.where(rounding < 1, rounding, 0) * (len(others) ** 0.5 if kind == "sum" else 1)
    tolerance = (_last_place(row) + rounding) / 2 + 5e-6 * np.abs(row)
    is_judged, agrees = np.isfinite(row + expected), np.abs(row - expected) <= tolerance
    if needs_all and not agrees[is_judged].all():
        return 0
    scale = np.abs(expected) if kind in ("sum", "count") else np.nanstd(others, axis=0)
    digits = np.log10(np.fmax(scale / tolerance, 1))[agrees].sum()
    return float(digits / 3 if kind in _ORDERS else digits)


def _last_place(values: np.ndarray) -> np.ndarray:
    """Return the unit of each value's last digit, such as 0.01 for 1.25."""
    places = 10.0 ** -np.arange(_MOST_DECIMALS + 1)
    scaled = values[..., None] / places
    is_inexact = np.abs(scaled - scaled.round()) > 1e-13 * np.abs(scaled)
    return places[np.minimum(is_inexact.sum(axis=-1), _MOST_DECIMALS)]


def _is_largest(at: int, values: np.ndarray, plain: np.ndarray) -> bool:
    row, largest = values[at], np.nanmax(values[plain], axis=0)
    return bool((row > largest).sum() > (row < largest).sum())

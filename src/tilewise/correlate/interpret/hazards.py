"""Cox's proportional hazards model (1972), with Efron's allowance for tied times (1977)."""

from math import erfc, nan, sqrt
from typing import NamedTuple

import numpy as np

from tilewise.correlate.interpret.survival import Z_95

_MOST_STEPS, _SETTLED = 50, 1e-11
_UNBOUNDED = 100  # No finite estimate has such a standard error, for a term that spans 1.


class Hazard(NamedTuple):
    """The interval is Wald's, of 95%. All is NaN for a term that the others determine, and for one
    whose likelihood has no maximum, as for a group without events."""

    term: str
    hazard_ratio: float = nan
    low: float = nan
    high: float = nan
    p_value: float = nan


def cox(times: np.ndarray, events: np.ndarray, terms: dict[str, np.ndarray]) -> list[Hazard]:
    """Fit the model by Newton's method. No value may be missing."""
    if not (terms and events.any()):
        return [*map(Hazard, terms)]
    order = np.argsort(-times, kind="stable")
    x = np.column_stack([*terms.values()])[order].astype(float)
    spans = np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0), 1)
    x, likelihood = (x - x.mean(axis=0)) / spans, _Efron(times[order], events[order])
    used = _independent(likelihood.at(x, np.zeros(len(terms)))[2])
    x, beta = x[:, used], np.zeros(len(used))
    value, slope, information = likelihood.at(x, beta)
    for _ in range(_MOST_STEPS):
        step, last = np.linalg.solve(information, slope), value
        while not (found := likelihood.at(x, beta + step))[0] >= last:
            step /= 2
        beta, (value, slope, information) = beta + step, found
        if value - last <= _SETTLED * max(abs(value), 1):
            break
    errors = np.sqrt(np.abs(np.linalg.inv(information).diagonal()))
    hazards = [*map(Hazard, terms)]
    for i, estimate, error in zip(used, beta, errors, strict=True):
        if error < _UNBOUNDED:
            with np.errstate(over="ignore"):
                ratio, low, high = np.exp((estimate + np.r_[0, -Z_95, Z_95] * error) / spans[i])
            p_value = erfc(abs(estimate) / error / sqrt(2))
            hazards[i] = Hazard(hazards[i].term, ratio, low, high, p_value)
    return hazards


class _Efron:
    """The patients are in falling order of time, so that a risk set is a running sum. The j-th of d
    events at one time finds j / d of each of those d patients gone."""

    def __init__(self, times: np.ndarray, events: np.ndarray) -> None:
        self.dying = np.flatnonzero(events)
        self.last = np.searchsorted(-times, -times[self.dying], "right") - 1  # Of the risk set
        _, self.starts, self.tie, sizes = np.unique(self.last, True, True, True)
        self.gone = (np.arange(len(self.dying)) - self.starts[self.tie]) / sizes[self.tie]

    def at(self, x: np.ndarray, beta: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """Return the log partial likelihood, its gradient and the information."""
        scores = x @ beta
        scores -= scores.max()
        risks = np.exp(np.maximum(scores, -600))
        weighted = risks[:, None] * np.column_stack([np.ones(len(x)), x])
        tied = np.add.reduceat(weighted[self.dying], self.starts)[self.tie]
        sums = weighted.cumsum(axis=0)[self.last] - self.gone[:, None] * tied
        totals, means = sums[:, 0], sums[:, 1:] / sums[:, :1]
        exposure = np.bincount(self.last, 1 / totals, len(x))[::-1].cumsum()[::-1]
        exposure[self.dying] -= np.bincount(self.tie, self.gone / totals)[self.tie]
        information = (x.T * risks * exposure) @ x - means.T @ means + 1e-12 * np.eye(len(beta))
        value = scores[self.dying].sum() - np.log(totals).sum()
        return float(value), (x[self.dying] - means).sum(axis=0), information


def _independent(information: np.ndarray) -> list[int]:
    """List the terms that add something to those before them."""
    used: list[int] = []
    for i in range(len(information)):
        if np.linalg.eigvalsh(information[np.ix_([*used, i], [*used, i])])[0] > 1e-9:
            used.append(i)
    return used

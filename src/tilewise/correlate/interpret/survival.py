"""Kaplan and Meier's curves, and the log-rank test."""

from math import nan
from typing import NamedTuple, Self

import numpy as np

from tilewise.correlate.arithmetic import ratio
from tilewise.correlate.interpret.independence import chi_squared_tail

Z_95 = 1.959963984540054  # A normal deviate within this holds 95%.


class Curve(NamedTuple):
    """It has a value for each time at which some patient's follow-up ends."""

    time: np.ndarray
    at_risk: np.ndarray
    events: np.ndarray
    censored: np.ndarray
    survival: np.ndarray
    low: np.ndarray  # Of the 95% interval, from Greenwood's variance of the logarithm
    high: np.ndarray

    @classmethod
    def of(cls, times: np.ndarray, events: np.ndarray) -> Self:
        moments, *counts = _risk_sets(times, events, np.zeros(len(times), int))
        at_risk, ended, dying = (column[:, 0] for column in counts)
        survival = np.cumprod(1 - dying / at_risk)
        margin = np.exp(Z_95 * np.sqrt(np.cumsum(ratio(dying, at_risk * (at_risk - dying)))))
        high = np.minimum(survival * margin, 1)
        return cls(moments, at_risk, dying, ended - dying, survival, survival / margin, high)

    @property
    def median(self) -> float:
        """Return when the curve reaches a half, or the middle of the time that it stays there."""
        falls = (self.events > 0) & (self.survival <= 0.5 + 1e-9)
        times, levels = self.time[falls], self.survival[falls]
        return float(times[: 2 if levels[0] > 0.5 - 1e-9 else 1].mean()) if falls.any() else nan

    def at_risk_at(self, times: np.ndarray) -> np.ndarray:
        return np.asarray(np.append(self.at_risk, 0)[np.searchsorted(self.time, times)])


class LogRank(NamedTuple):
    """It compares the events of each group with those expected if all had one hazard."""

    n: int
    events: int
    chisq: float  # NaN if there is nothing to compare
    p_value: float


def log_rank(times: np.ndarray, events: np.ndarray, groups: np.ndarray) -> LogRank:
    """A group in which nobody is at risk at any event adds no degree of freedom."""
    _, at_risk, _, dying = _risk_sets(times, events, groups)
    everyone, deaths = at_risk.sum(axis=1, keepdims=True), dying.sum(axis=1, keepdims=True)
    shares = at_risk / everyone
    excess = (dying - deaths * shares).sum(axis=0)
    weighted = shares * deaths * (everyone - deaths) / np.maximum(everyone - 1, 1)
    covariance = np.diag(weighted.sum(axis=0)) - weighted.T @ shares
    variances, directions = np.linalg.eigh(covariance)
    if not (free := variances > 1e-9).any():
        return LogRank(len(times), int(deaths.sum()), nan, nan)
    chisq = float(((excess @ directions[:, free]) ** 2 / variances[free]).sum())
    return LogRank(len(times), int(deaths.sum()), chisq, chi_squared_tail(int(free.sum()), chisq))


def _risk_sets(times: np.ndarray, events: np.ndarray, groups: np.ndarray) -> list[np.ndarray]:
    """Return the distinct times and, by time and group, how many are at risk, leave and die."""
    moments, places = np.unique(times, return_inverse=True)
    ended, dying = np.zeros((2, len(moments), groups.max(initial=0) + 1), int)
    np.add.at(ended, (places, groups), 1)
    np.add.at(dying, (places, groups), events.astype(int))
    return [moments, ended[::-1].cumsum(axis=0)[::-1], ended, dying]

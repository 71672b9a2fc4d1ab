"""Survival: curves, the log-rank test and Cox's model.

In all three, `time` and `event` have a value for each patient, and so has `groups`. Series are
matched by their index. An event is 1, True or a word such as "dead", and a patient who lacks any
value is left out.
"""

from typing import Any

import numpy as np
import pandas as pd

from tilewise.correlate.interpret import survival
from tilewise.correlate.interpret.annotation import Annotation
from tilewise.correlate.interpret.hazards import Hazard
from tilewise.correlate.interpret.prognosis import adjusted_hazards
from tilewise.correlate.read.column import Column
from tilewise.correlate.read.events import meanings_of
from tilewise.io.spelling import Spelling
from tilewise.library.samples import as_covariates, as_levels, for_each
from tilewise.runtime.errors import InputError, quoted, some


def kaplan_meier(time: Any, event: Any, groups: Any = None) -> pd.DataFrame:
    """Estimate each group's survival, as R's `survfit` does.

    Returns:
        A row for each group and time, with `at_risk`, `events`, `censored`, `survival`, and `low`
        and `high`, its 95% interval.

    >>> kaplan_meier([1, 2, 3, 4], [1, 0, 1, 0]).survival.tolist()
    [0.75, 0.75, 0.375, 0.375]
    """
    times, events, codes, levels, _ = _patients(time, event, groups)
    curves = {
        levels[i]: pd.DataFrame(survival.Curve.of(times[codes == i], events[codes == i])._asdict())
        for i in np.unique(codes)
    }
    return pd.concat(curves, names=["group"]).reset_index("group").reset_index(drop=True)


def log_rank(time: Any, event: Any, groups: Any) -> survival.LogRank:
    """Test whether the groups differ in survival, as R's `survdiff` does.

    Returns:
        A named tuple of `n`, `events`, `chisq` and `p_value`.

    >>> round(log_rank([1, 2, 3, 4], [1, 1, 1, 0], ["a", "a", "b", "b"]).chisq, 3)
    2.882
    """
    return survival.log_rank(*_patients(time, event, groups)[:3])


def cox(time: Any, event: Any, groups: Any = None, adjust: Any = None) -> pd.DataFrame:
    """Fit Cox's model with Efron's method for ties, as R's `coxph` does.

    Args:
        time: The time to the event, or to the end of follow-up.
        event: Whether it happened.
        groups: Categories, each of which is compared with the first in sorted order.
        adjust: A data frame of further terms. Columns of numbers are linear.

    Returns:
        A row for each `term`, with `hazard_ratio`, its 95% interval from `low` to `high`, and
        `p_value`. These are NaN for a term without a finite estimate of its own.

    >>> cox([1, 2, 3, 4], [1, 1, 1, 0], ["a", "b", "a", "b"]).hazard_ratio.round(3).tolist()
    [0.39]
    """
    times, events, codes, levels, covariates = _patients(time, event, groups, adjust)
    first = Annotation("group", codes, [*map(str, levels)])
    hazards, _ = adjusted_hazards(times, events, [first, *covariates])
    return pd.DataFrame(hazards, columns=Hazard._fields)


def _patients(
    time: Any, event: Any, groups: Any, adjust: Any = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[Any], list[Annotation]]:
    indexes = [own.index for own in (time, event, groups) if isinstance(own, pd.Series)]
    patients = indexes[0] if indexes else np.size(time)
    if indexes[2:] and (is_shared := indexes[0].isin(indexes[2])).any():
        patients = indexes[0][is_shared]
    times, *others = as_covariates(time, patients, "time")
    if others or times.levels or (times.values < 0).any():
        raise InputError("time must be numbers of 0 or more; correct it, or use NaN if unknown")
    cells = for_each(event, patients, "event").iloc[:, 0]
    column = Column.of("event", [*cells.astype(str).where(cells.notna(), "")], Spelling())
    if None in (meanings := meanings_of(column)).values():
        found = some([*map(quoted, meanings)], limit=5)
        raise InputError(f"event has {found}, whose meaning is not evident; give True or False")
    events = np.array([meanings.get(cell, np.nan) for cell in column.cells], float)
    codes, levels = as_levels([1] * len(events) if groups is None else groups, patients, "groups")
    if not (used := ~np.isnan(times.values + events) & (codes >= 0)).any():
        raise InputError("no patient has a time, an event and a group; check that they match")
    covariates = [own.among(used) for own in as_covariates(adjust, patients, "adjust")]
    return times.values[used], events[used], codes[used], levels, covariates

"""How the groups' patients fare: their curves, the test at every k, and the hazards."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from tilewise.correlate.interpret.annotation import Annotation
from tilewise.correlate.interpret.hazards import Hazard, cox
from tilewise.correlate.interpret.survival import Curve, LogRank, log_rank


class Outcomes(NamedTuple):
    samples: np.ndarray  # One for each patient
    times: np.ndarray
    events: np.ndarray
    adjust: list[Annotation]  # These have a value for every sample.
    time_names: list[str]
    event_name: str
    unit: str  # Empty if it is not known
    notes: list[str]


@dataclass(frozen=True)
class Prognosis:
    outcomes: Outcomes
    tests: dict[int, LogRank]  # By k
    curves: dict[int, Curve]  # Of each chosen group that has patients, counted from 0
    hazards: list[Hazard]
    modelled: int  # The patients who have every covariate

    @classmethod
    def of(cls, outcomes: Outcomes, cuts: dict[int, np.ndarray], groups: np.ndarray) -> Self:
        samples, times, events = outcomes.samples, outcomes.times, outcomes.events
        tests = {k: log_rank(times, events, cut[samples]) for k, cut in cuts.items()}
        groups = groups[samples]
        curves = {
            group: Curve.of(times[groups == group], events[groups == group])
            for group in np.unique(groups).tolist()
        }
        covariates = [Annotation("group", groups, [f"{i + 1}" for i in range(groups.max() + 1)])]
        covariates += [covariate.among(samples) for covariate in outcomes.adjust]
        return cls(outcomes, tests, curves, *adjusted_hazards(times, events, covariates))


def adjusted_hazards(
    times: np.ndarray, events: np.ndarray, covariates: list[Annotation]
) -> tuple[list[Hazard], int]:
    """Fit Cox's model to the patients who have every covariate, and count those."""
    is_complete = ~np.isnan(np.sum([covariate.values for covariate in covariates], axis=0))
    terms: dict[str, np.ndarray] = {}
    for covariate in covariates:
        for name, x in covariate.among(is_complete).terms().items():
            terms[f"{name} (adjusted for)" if name in terms else name] = x
    return cox(times[is_complete], events[is_complete], terms), int(is_complete.sum())

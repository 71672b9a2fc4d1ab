"""The transforms that a config can name."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from tilewise.correlate.prepare.intensities import generalised_log
from tilewise.correlate.prepare.kinds import SMALL, Kind, are_logs, judge
from tilewise.correlate.prepare.preparation import Preparation, check_totals
from tilewise.correlate.prepare.samples import Samples
from tilewise.runtime.errors import InputError


@dataclass(frozen=True)
class Transform:
    """`fit` is given a study and its largest value, after `on_reading` has been applied."""

    fit: Callable[[Samples, float], Preparation]
    on_reading: Callable[[np.ndarray], np.ndarray] = np.asarray  # What needs no other value
    refuses: Callable[[np.ndarray], np.ndarray] | None = None
    needs: str = ""


def check_values(name: str, values: np.ndarray, place: Callable[[int, int], str]) -> None:
    """Refuse the first value that a transform cannot take. `place` names a row and column."""
    transform = TRANSFORMS[name]
    if transform.refuses and (refused := transform.refuses(values)).any():
        row, column = np.argwhere(refused)[0]
        raise InputError(
            f"{place(row, column)}: transform {name} cannot take {values[row, column]:g}, as it "
            f"needs {transform.needs}; if the values are logs already, set transform: none"
        )


def _auto(samples: Samples, largest: float) -> Preparation:
    match kind := judge(samples, largest):
        case Kind.COUNTS | Kind.ESTIMATED_COUNTS:
            done = _of_counts(samples)
        case Kind.INTENSITIES:
            done = generalised_log(samples)
        case _:
            done = Preparation("used as they are")
    return replace(done, description=f"{kind.value}; {done.description}")


def _none(samples: Samples, largest: float) -> Preparation:
    large = f", though they reach {largest:,.0f}" if largest > SMALL else ""
    return Preparation(f"transform none; used as they are{large}")


def _log2(samples: Samples, largest: float) -> Preparation:
    return Preparation("transform log2; log2(x + 1)", method="values became log2(x + 1)")


def _log_cpm(samples: Samples, largest: float) -> Preparation:
    _refuse_logs("log_cpm", samples)
    totals = np.array([*samples.map(np.nansum)])
    check_totals(totals, samples, "counts")
    return Preparation(
        "transform log_cpm; log2(counts per million + 1)",
        lambda counts, among: _log2_plus_one(counts / totals[among] * 1e6),
        method="counts were converted to log2(counts per million + 1)",
        is_of_counts=True,
    )


def _log_tmm(samples: Samples, largest: float) -> Preparation:
    _refuse_logs("log_tmm", samples)
    done = _of_counts(samples)
    return replace(done, description=f"transform log_tmm; {done.description}")


def _of_counts(samples: Samples) -> Preparation:
    from tilewise.correlate.prepare.counts import log_tmm  # Other values do without numba.

    return log_tmm(samples)


def _refuse_logs(name: str, samples: Samples) -> None:
    if are_logs(samples):
        raise InputError(
            f"{samples.name}: transform {name} needs counts, but these values look like logs "
            "already, being small fractions; set transform: auto or none"
        )


def _log2_plus_one(values: np.ndarray) -> np.ndarray:
    return np.log2(values + 1)


TRANSFORMS = {
    "auto": Transform(_auto),
    "none": Transform(_none),
    "log2": Transform(_log2, _log2_plus_one, lambda values: values <= -1, "values above -1"),
    "log_cpm": Transform(_log_cpm, refuses=lambda values: values < 0, needs="counts of 0 or more"),
    "log_tmm": Transform(_log_tmm, refuses=lambda values: values < 0, needs="counts of 0 or more"),
}

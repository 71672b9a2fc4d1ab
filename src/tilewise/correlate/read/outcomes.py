"""Each patient's survival, from the annotations."""

import numpy as np

from tilewise.correlate.interpret.prognosis import Outcomes
from tilewise.correlate.read.annotations import Annotations
from tilewise.correlate.read.column import Column
from tilewise.correlate.read.endpoints import Endpoint, find_endpoints, unit_of
from tilewise.correlate.read.events import read_events
from tilewise.correlate.read.patients import one_for_each_patient
from tilewise.correlate.read.settings import SurvivalSettings
from tilewise.runtime.errors import InputError, counted, located, quoted, some


def read_outcomes(
    known: Annotations, settings: SurvivalSettings, confidence: np.ndarray
) -> Outcomes | None:
    """Return None if the annotations have no survival, and the config asks for none."""
    with located(f"{known.source}, for `survival`, "):
        found = find_endpoints(known.columns).paired
        if settings.is_off or not (endpoint := _chosen(known, settings, found)):
            return None
        events = read_events(known.column(endpoint.event), settings.event_values)
        times = np.fmax.reduce([_times(known.column(name)) for name in endpoint.times])
        _check_censored(endpoint, times, events)
        is_usable = (times >= 0) & ~np.isnan(events)
        if not is_usable.any():
            raise InputError("no sample has both a time and an event; name other columns")
        samples, how = one_for_each_patient(known, settings.patient, times, events, confidence)
        adjust = [*map(known.covariate, settings.adjust)]

    time = "the largest of " * bool(endpoint.times[1:]) + ", ".join(map(quoted, endpoint.times))
    notes = [f"The time is {time}, and the event is {quoted(endpoint.event)}."]
    if lacking := np.count_nonzero(~is_usable):
        notes.append(f"For lack of either, or for a negative time, {lacking:,} are left out.")
    if repeats := np.count_nonzero(is_usable) - len(samples):
        notes.append(
            f"Each patient counts once, which leaves out {counted(int(repeats), 'sample')}. "
            f"Patients are told by {how}, and are in the group of their primary tumour where that "
            "is known, or else of their surest sample."
        )
    if others := [quoted(other.times[0]) for other in found if other != endpoint]:
        notes.append(f"To use another endpoint, such as {some(others)}, name it in the config.")
    unit = unit_of(endpoint.times[0], known.columns)
    return Outcomes(
        samples,
        times[samples],
        events[samples],
        adjust,
        endpoint.times,
        endpoint.event,
        unit,
        notes,
    )


def _chosen(
    known: Annotations, settings: SurvivalSettings, found: list[Endpoint]
) -> Endpoint | None:
    """What the config leaves out is taken from the usual pair that has the rest."""
    times = [known.column(name).name for name in settings.time]
    event = known.column(settings.event).name if settings.event else ""
    if times and event:
        return Endpoint(times, event)
    for usual in found:
        if {*times} <= {*usual.times} and event in ("", usual.event):
            return Endpoint(times or usual.times, usual.event)
    if settings != SurvivalSettings():
        raise InputError("no usual pair of columns is found; give both `time` and `event`")
    return None


def _times(column: Column) -> np.ndarray:
    texts = (c for c, n in zip(column.cells, column.numbers, strict=True) if c and np.isnan(n))
    if text := next(texts, "") or column.spelling.doubt_in(column.cells):
        raise InputError(
            f"column {quoted(column.name)}: {quoted(text)} is not plainly a length of time; "
            "write a number with a decimal point, or leave the cell empty"
        )
    return column.numbers


def _check_censored(endpoint: Endpoint, times: np.ndarray, events: np.ndarray) -> None:
    """A time that only the dead have would leave out all who survived."""
    if np.count_nonzero(events == 0) > 2 and np.isnan(times[events == 0]).all():
        raise InputError(
            f"column {quoted(endpoint.times[0])}: no patient without an event has a time; add the "
            f"column of their follow-up, as in survival: {{time: [{endpoint.times[0]}, follow_up]}}"
        )

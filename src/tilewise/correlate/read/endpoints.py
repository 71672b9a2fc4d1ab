"""Which annotations are about survival: a time and an event for each endpoint, told by name."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from tilewise.correlate.read.column import Column
from tilewise.correlate.read.events import is_event_like

OVERALL = "os"

_UNIT = re.compile(r"(day|week|month|year)s?|mos?|yrs?")
_OF_TIME = re.compile(rf"{_UNIT.pattern}|time|t|duration|length")
_OF_EVENT = re.compile(r"status|events?|e|ind|indicator|state|flag|cens\w*|code")
_FILLER = re.compile(r"to|in|of|from|since|until|at|last|diagnosis|surgery|ch|patient|demographic")
_ENDPOINTS = {
    OVERALL: r"os|(overall)?surv(ival)?|overall|vital|death|dead|died|deceased|alive"
    r"|follow(up)?|fu|futime|fustat|contact|knownalive",
    "dss": r"dss|css|bcss|(disease|cancer)specific(survival)?",
    "pfs": r"pfs|ttp|progression(free(survival)?)?",
    "pfi": r"pfi|progressionfreeinterval",
    "dfs": r"dfs|diseasefree(survival)?",
    "dfi": r"dfi|diseasefreeinterval",
    "rfs": r"rfs|ttr|(relapse|recurrence)(free(survival)?)?",
    "efs": r"efs|free(survival)?",
    "dmfs": r"dmfs|mfs|drfs|(distant)?metastasis(free(survival)?)?",
    "": r"",
}
_OTHER_ENDPOINT = re.compile(
    r"[a-z]{1,3}fs|\w+free(survival)?|\w*survival|(new(tumou?r)|\w*(recurrence|relapse))\w*"
)
_ONLY_IF_ALIVE = re.compile(r"follow|contact|alive", re.IGNORECASE)
_DEATH = re.compile(r"death", re.IGNORECASE)


class Endpoint(NamedTuple):
    times: list[str]  # A patient's is the first of these that is known.
    event: str


class Endpoints(NamedTuple):
    paired: list[Endpoint]  # Overall survival is first.
    columns: list[str]  # All that are censored times, or the events of those


def find_endpoints(columns: Mapping[str, Column]) -> Endpoints:
    times, events = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for name, column in columns.items():
        words = _words(name)
        if (endpoint := _endpoint(words)) is None:
            continue
        is_time, is_event = (any(map(kind.fullmatch, words)) for kind in (_OF_TIME, _OF_EVENT))
        if is_time or not (is_event or is_event_like(column)):
            times[endpoint] += [name] * _holds_times(column, is_named=bool(endpoint))
        elif any(column.cells) and (endpoint or is_event_like(column)):
            events[endpoint].append(name)
    if not (times[OVERALL] and events[OVERALL]) and (times[OVERALL] or events[OVERALL]):
        times[OVERALL] += times.pop("", [])  # As with `survival_time` and `status`
        events[OVERALL] += events.pop("", [])
    keys = [*dict.fromkeys([*_ENDPOINTS, *times])]
    paired = {
        key: Endpoint(_best_times(times[key], columns), min(events[key], key=_doubt))
        for key in keys
        if times[key] and events[key]
    }
    censored = [name for key in keys for name in times[key] if key or key in paired]
    return Endpoints([*paired.values()], censored + [n for key in paired for n in events[key]])


def unit_of(time: str, columns: Mapping[str, Column]) -> str:
    """Return the unit that a column's name has, or that a column such as `OS.unit` gives."""
    stem = [word for word in _words(time) if word != "time"]
    told = (c.levels for name, c in columns.items() if _words(name) in ([*stem, "unit"],))
    words = [*_words(time), *(own[0].lower() for own in told if len(own) == 1)]
    units = (word for word in words if _UNIT.fullmatch(word))
    return {"d": "days", "w": "weeks", "m": "months", "y": "years"}.get(next(units, " ")[0], "")


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def _endpoint(words: list[str]) -> str | None:
    others = _OF_TIME, _OF_EVENT, _FILLER
    stem = "".join(word for word in words if not any(kind.fullmatch(word) for kind in others))
    if not stem and not any(re.fullmatch(r"time|status|event|cens\w*", word) for word in words):
        return None
    stem = re.sub(r"^(overallsurvival)?os(overallsurvival)?$|^os(?=time|status)\w+", OVERALL, stem)
    other = stem if _OTHER_ENDPOINT.fullmatch(stem) else None
    return next((key for key, names in _ENDPOINTS.items() if re.fullmatch(names, stem)), other)


def _holds_times(column: Column, is_named: bool) -> bool:
    """A plain `time` with few values is that of an experiment."""
    numbers = column.known_numbers
    if not len(numbers) or len(numbers) < 0.8 * sum(map(bool, column.cells)):
        return False
    return is_named or len({*numbers.tolist()}) > min(12, len(numbers) / 2)


def _best_times(names: list[str], columns: Mapping[str, Column]) -> list[str]:
    """Prefer one column for all patients to one for the dead and another for the living."""
    of_the_dead = [*filter(_DEATH.search, names)]
    of_the_living = [name for name in names if _ONLY_IF_ALIVE.search(name)]
    if whole := [name for name in names if name not in of_the_dead + of_the_living]:
        return [max(whole, key=lambda name: len(columns[name].known_numbers))]
    alike = [n for n in of_the_living if unit_of(n, columns) == unit_of(names[0], columns)]
    return [*dict.fromkeys(of_the_dead[:1] + alike)]


def _doubt(event: str) -> int:
    """An endpoint's own column goes before a general one, and one about censoring is last."""
    words = _words(event)
    return 2 if any(word.startswith("cens") for word in words) else int("vital" in words)

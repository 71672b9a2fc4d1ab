"""Which annotations are about survival: a time and an event for each endpoint, told by name."""

import re
from collections.abc import Mapping
from typing import NamedTuple, Self

from tilewise.correlate.read.column import Column
from tilewise.correlate.read.events import is_event_like

_OVERALL, _GENERAL = "os", ""  # A general name, such as `time` or `status`, has no endpoint.
_ENDPOINTS = {  # The first that a name has is its endpoint.
    "dss": r"dss|css|bcss|(disease|cancer) specific( survival)?",
    "pfi": r"pfi|progression free interval",
    "dfi": r"dfi|disease free interval",
    "pfs": r"pfs|ttp|progression( free)?( survival)?",
    "dfs": r"dfs|disease free( survival)?",
    "rfs": r"rfs|ttr|(relapse|recurrence)( free)?( survival)?",
    "efs": r"efs|event free( survival)?",
    "dmfs": r"dmfs|mfs|drfs|(distant )?metastasis( free)?( survival)?",
    "other": r"[a-z]{1,3}fs|\w+ free( survival)?|new tumou?r",
    _OVERALL: r"os|(overall )?surv(ival)?|overall|vital|death|dead|died|deceased|(known )?alive"
    r"|follow ?up|fu|contact|d(?= time)",
}
_PATTERNS = {key: re.compile(rf"\b({names})\b") for key, names in _ENDPOINTS.items()}
_UNIT = r"(day|week|month|year)s?|mos?|yrs?"
_OF_TIME = re.compile(rf"\b({_UNIT}|time|t|duration|length|delay)\b")
_OF_EVENT = re.compile(r"\b(status|stat|events?|e|ind|indicator|state|flag|cens\w*|cnsr|code)\b")
_FILLER = re.compile(r"\b(to|in|until|last|or|patient)\b")
_SOURCE = re.compile(r"\b(demographic|diagnoses|follow_ups|cases)\b|:ch\d$")  # As GDC and GEO add
_GLUED = re.compile(r"\B(?=(time|event|status|stat|months|days|years)\b)")  # As in rfstime
_OF_THE_LIVING = re.compile(r"follow|contact|alive")


class Endpoint(NamedTuple):
    times: list[str]  # A patient's is the largest of these.
    event: str


class Endpoints(NamedTuple):
    paired: list[Endpoint]  # Overall survival is first.
    times: list[str]  # All that are censored, with or without an event
    events: list[str]  # All that go with one of those


class _Heading(NamedTuple):
    column: Column
    words: str
    endpoint: str
    extra: int  # The words and numbers that say something else, other than in brackets

    @classmethod
    def of(cls, column: Column) -> Self:
        words, rest = _words(column.name), _words(re.sub(r"\(.*\)", "", column.name))
        key = next((key for key in _PATTERNS if _PATTERNS[key].search(rest)), _GENERAL)
        found = _PATTERNS[key].search(rest) if key == "other" else None
        for known in *_PATTERNS.values(), _OF_TIME, _OF_EVENT, _FILLER:
            rest = known.sub("", rest)
        return cls(column, words, found[0] if found else key, len(rest.split()))

    @property
    def is_time(self) -> bool:
        """A plain `time` with few values is an experiment's, and `year of death` is a date."""
        numbers, filled = self.column.known_numbers, sum(map(bool, self.column.cells))
        if len(numbers) < max(0.8 * filled, 1) or is_event_like(self.column):
            return False
        if self.endpoint == _GENERAL:
            is_varied = len({*numbers.tolist()}) > min(12, len(numbers) / 2)
            return is_varied and not self.extra and "time" in self.words.split()
        if _OF_TIME.search(self.words):
            return not re.search(r"\b(year of|age)\b", self.words)
        return not (self.extra or _OF_EVENT.search(self.words))

    @property
    def is_event(self) -> bool:
        if self.extra or self.is_time or _OF_TIME.search(self.words) or not self.column.levels:
            return False
        is_named = bool(self.endpoint), bool(re.search(r"stat|event|cens|cnsr", self.words))
        return all(is_named) or (any(is_named) and is_event_like(self.column))


def find_endpoints(columns: Mapping[str, Column]) -> Endpoints:
    headings = [*map(_Heading.of, columns.values())]
    times, events = [h for h in headings if h.is_time], [h for h in headings if h.is_event]
    keys = [*dict.fromkeys(time.endpoint for time in times)]
    paired, censored, used = [], [time for time in times if time.endpoint], list[_Heading]()
    for key in sorted(keys, key=lambda key: (key != _OVERALL, key == _GENERAL)):
        own = [time for time in times if time.endpoint == key]
        stand_in = {_OVERALL: _GENERAL, _GENERAL: _OVERALL}.get(key, None if keys[1:] else _GENERAL)
        found = [event for event in events if event.endpoint == key]
        found = found or [e for e in events if e.endpoint == stand_in and e not in used]
        if found:
            paired.append(Endpoint(_best_times(own, columns), min(found, key=_doubt).column.name))
            censored, used = censored + own * (key == _GENERAL), used + found
    return Endpoints(paired, [h.column.name for h in censored], [h.column.name for h in used])


def unit_of(time: str, columns: Mapping[str, Column]) -> str:
    """Return the unit that a column's name has, or that a column such as `OS.unit` gives."""
    sibling = _words(f"{_OF_TIME.sub('', _words(time))} unit")
    told = [own.levels for name, own in columns.items() if _words(name) == sibling]
    text = " ".join([_words(time), *(own[0].lower() for own in told if len(own) == 1)])
    unit = re.search(rf"\b({_UNIT})\b", text)
    return {"d": "days", "w": "weeks", "m": "months", "y": "years"}[unit[0][0]] if unit else ""


def _words(name: str) -> str:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", _SOURCE.sub(" ", name))
    return _GLUED.sub(" ", " ".join(words).lower())


def _best_times(times: list[_Heading], columns: Mapping[str, Column]) -> list[str]:
    """Take the plainest and finest of all patients' times, or else the dead's and the living's."""
    times = sorted(times, key=lambda time: (time.extra, -len(time.column.levels)))
    of_some = [t for t in times if ("death" in t.words) != bool(_OF_THE_LIVING.search(t.words))]
    if whole := [time for time in times if time not in of_some and time.extra <= times[0].extra]:
        return [whole[0].column.name]
    names = [time.column.name for time in times if time.extra == times[0].extra]
    return [name for name in names if unit_of(name, columns) == unit_of(names[0], columns)]


def _doubt(event: _Heading) -> int:
    """An endpoint's own column goes before the vital status, and one about censoring is last."""
    return 2 if re.search(r"cens|cnsr", event.words) else int("vital" in event.words)

"""Who had the event: reading a column such as `OS_STATUS`, unless its coding is not evident."""

import re

import numpy as np

from tilewise.correlate.read.column import Column
from tilewise.runtime.errors import InputError, quoted, some

_EVENT = re.compile(
    r"dead|deceased|died|death|expired|event|dod|(dead|died) (of|from|with)\b.*"
    r"|(relapsed?|recurred|recurrence|progressed|progression)( progressed)?"
)
_NO_EVENT = re.compile(
    r"alive|living|censored|ned|awd|alive with\w* .*|lost to follow ?up|(disease|event) ?free"
    r"|(no|not) (event|relapsed?|recurred|recurrence|progressed|progression)"
)
_YES, _NO = (
    {"1", "1 0", "1 00", "yes", "y", "true", "t"},
    {"0", "0 0", "0 00", "no", "n", "false", "f"},
)
# Under such a name, 1 may mean that there was no event.
_TURNED = re.compile(r"cens|cnsr|alive|living|^(?!.*(stat|event$|ind)).*(surv|free)", re.IGNORECASE)
_NUMBERED = re.compile(r"([01]) ([a-z].*)")  # As in 1:DECEASED


def is_event_like(column: Column) -> bool:
    """Tell whether a column has a few small codes, or words for an event."""
    words = [*map(_plain, column.levels)]
    are_codes = len(words) <= 3 and all(re.fullmatch(r"[012]( 0+)?", word) for word in words)
    return bool(words) and (are_codes or all(_meaning(word) is not None for word in words))


def read_events(column: Column, event_values: list[str | float]) -> np.ndarray:
    """Return 1 for an event, 0 for a censored patient, and NaN for an unknown."""
    if event_values:
        return np.where([*map(bool, column.cells)], column.has(event_values), np.nan)
    meanings = meanings_of(column)
    listed, cause = some([*map(quoted, column.levels)], limit=5), ""
    if None in meanings.values():
        cause = f"it has {listed}, and which of them is the event is not evident"
    elif _TURNED.search(column.name) and {*map(_plain, meanings)} & (_YES | _NO):
        cause = f"under such a name either of {listed} may be the event"
    if cause:
        raise InputError(
            f"column {quoted(column.name)}: {cause}; list the values that mean an event, as in "
            "survival: {event_values: [VALUE]}"
        )
    return np.array([meanings.get(cell, np.nan) for cell in column.cells], float)


def meanings_of(column: Column) -> dict[str, bool | None]:
    """Tell of each value whether it is an event, or give None where that is not evident."""
    is_of_a_cause = re.search(r"[dc]ss|specific", column.name, re.IGNORECASE)
    return {
        level: None if is_of_a_cause and "other" in level.lower() else _meaning(_plain(level))
        for level in column.levels
    }


def _plain(level: str) -> str:
    return " ".join(re.findall(r"-?\d+|[a-z]+", level.lower()))


def _meaning(words: str) -> bool | None:
    if numbered := _NUMBERED.fullmatch(words):
        is_event = numbered[1] == "1"
        return is_event if _meaning(numbered[2]) in (is_event, None) else _meaning(numbered[2])
    if words in _YES or _EVENT.fullmatch(words):
        return True
    return False if words in _NO or _NO_EVENT.fullmatch(words) else None

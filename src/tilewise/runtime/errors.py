"""The one error that users are meant to see, and help in wording it."""

import errno
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

PREFIX = "tilewise error: "
EXPLAINED = 65  # The exit status of a job that has said why it failed


class InputError(ValueError):
    """A fault in a user's data or config. Its one line names the place and the remedy."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Say where a fault lies, for code that does not know what it is working on."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}{error}") from error


def is_full_disk(error: Exception) -> bool:
    return getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)


def quoted(text: str, limit: int = 60) -> str:
    """Quote a user's text so that it is safe in a one-line message."""
    return repr(text if len(text) <= limit else text[:limit] + "...")


def some(items: Sequence[str], total: int | None = None, limit: int = 8) -> str:
    """List the first few items, and say how many more there are."""
    more = (total or len(items)) - len(items[:limit])
    return ", ".join(items[:limit]) + (f" and {more:,} more" if more else "")


def clipped(line: str, limit: int = 240) -> str:
    """Cut a line that may be a long list down to what a terminal can show."""
    return line if len(line) <= limit else line[: limit - 3] + "..."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """Return the choice that `word` most likely misspells, if there is one."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word.lower(), by_lower_case, n=1)
    return by_lower_case[matches[0]] if matches else None


def suggestion(word: str, choices: list[str]) -> str:
    """Word the remedy for a name that is not among the choices."""
    match = nearest(word, choices)
    return f"did you mean {match!r}?" if match else f"use one of {', '.join(map(repr, choices))}"

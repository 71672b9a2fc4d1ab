"""The one error that users are meant to see, and help in wording it."""

import errno
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

PREFIX = "tilewise error: "
EXPLAINED = 65  # The exit status of a job that has said why it failed


class InputError(Exception):
    """A fault in a user's file or config. Its one line names the file, the place and the remedy."""


def is_full_disk(error: Exception) -> bool:
    return getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)


def quoted(text: str, limit: int = 60) -> str:
    """A user's text, made safe for a one-line message."""
    return repr(text if len(text) <= limit else text[:limit] + "...")


def some(items: Sequence[str], total: int | None = None, limit: int = 8) -> str:
    """The first few items, and how many more there are."""
    more = (total or len(items)) - len(items[:limit])
    return ", ".join(items[:limit]) + (f" and {more:,} more" if more else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` most likely misspells."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word.lower(), by_lower_case, n=1)
    return by_lower_case[matches[0]] if matches else None

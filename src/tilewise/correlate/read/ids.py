"""Names of samples and features. They are always text: `01005`, `1e5` and `NA` are names."""

import logging
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from tilewise.correlate.prepare.names import ID_COLUMN
from tilewise.runtime.errors import InputError, counted, quoted, some

log = logging.getLogger(__name__)

BLANKS = {"NA", "N/A", "#N/A", "nan", "na", "---", "-", "?"}  # Once, each may be a name.


def check_samples(samples: list[str], place: Callable[[int], str]) -> None:
    seen: dict[str, int] = {}
    for i, name in enumerate(samples):
        if not name:
            raise InputError(f"{place(i)}: a sample has no name; give it one")
        if name == ID_COLUMN:
            raise InputError(
                f"{place(i)}: results need the name 'id' for themselves; rename the sample"
            )
        if seen.setdefault(name, i) != i:
            raise InputError(
                f"{place(i)}: the sample name {quoted(name)} is repeated; give each sample a "
                "name of its own, and check samples_in"
            )


def report_repeats(path: Path, features: list[str], renamed: bool) -> None:
    repeated = [quoted(name) for name, count in Counter(features).items() if count > 1]
    if repeated:
        log.warning(
            f"{path} repeats {counted(len(repeated), 'feature id')} ({some(repeated)}); "
            f"all are kept{', and repeats are named ID.1, ID.2, ...' if renamed else ''}"
        )


def choose(
    candidates: dict[int, list[str]], lines: list[int], are_features: bool
) -> tuple[int | None, list[str]]:
    """Return the first column without repeats, or else the first, and the ids. Without any column
    the rows are numbered. A feature without an id has another column's, or its line's number."""
    if not candidates:
        return None, [str(i + 1) for i in range(len(lines))]
    distinct = (i for i, own in candidates.items() if len(set(own) - {""}) == len(own))
    names = candidates[chosen := next(distinct, next(iter(candidates)))]
    blanks = {""} | {mark for mark in BLANKS if names.count(mark) > 1}
    if not are_features or blanks.isdisjoint(names):
        return chosen, names
    spare = zip(*candidates.values(), (f"line {line}" for line in lines), strict=True)
    return chosen, [next(name for name in own if name not in blanks) for own in spare]

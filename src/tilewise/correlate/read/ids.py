"""Names of samples and features. They are always text: `01005`, `1e5` and `NA` are names."""

import logging
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from tilewise.correlate.prepare.names import ID_COLUMN
from tilewise.runtime.errors import InputError, counted, quoted, some

log = logging.getLogger(__name__)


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

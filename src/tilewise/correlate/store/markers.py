"""A table of the best markers of a tree's clusters."""

from collections.abc import Iterable
from pathlib import Path

from tilewise.correlate.interpret.markers import Marker
from tilewise.io.rounded import write_rows


def write_markers(
    path: Path,
    keys: list[str],
    markers: Iterable[tuple[tuple[int, ...], Marker]],
    symbols: dict[str, str],
) -> None:
    """Write each marker after the keys of its group, and before its symbol if there are any."""
    rows = ((*key, *m, *([symbols[m.feature]] if symbols else [])) for key, m in markers)
    write_rows(path, [*keys, *Marker._fields, *["symbol"] * bool(symbols)], rows)

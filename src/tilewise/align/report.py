"""The page of a batch, and its findings in a few lines for the terminal."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tilewise.report.page import write_page
from tilewise.runtime.errors import counted, some

_LISTED_PAIRS = 6

Outcome = dict[str, Any]  # Of one pair


def write_batch_page(path: Path, name: str, pairs: list[Outcome]) -> None:
    write_page(Path(__file__).with_name("report.html"), path, name=name, pairs=pairs)


def batch_findings(pairs: list[Outcome]) -> Iterator[str]:
    sides = ("source", "target")
    entities = {pair[side]: pair[f"{side}_entities"] for pair in pairs for side in sides}
    yield "read " + some(
        [f"{file} ({n:,} entit{'y' if n == 1 else 'ies'})" for file, n in entities.items()], limit=3
    )
    for pair in pairs[:_LISTED_PAIRS]:
        quality = f", with an F1 of {pair['f1']:.3f}" if "f1" in pair else ""
        yield f"{pair['pair']}: {counted(pair['mappings'], 'mapping')}{quality}"
    if rest := pairs[_LISTED_PAIRS:]:
        mappings = counted(sum(pair["mappings"] for pair in rest), "mapping")
        yield f"{counted(len(rest), 'other pair')}: {mappings}"

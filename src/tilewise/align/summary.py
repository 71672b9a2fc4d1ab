"""Step 5: a row for each pair, scored against its reference, and a page to browse the mappings."""

import json
import logging
from pathlib import Path
from typing import Any

from tilewise.align.alignment_format import parse_alignment
from tilewise.align.mappings import Mapping
from tilewise.align.sssom import parse_sssom
from tilewise.align.vocabulary import OBO_IN_OWL
from tilewise.report.page import write_page
from tilewise.text.files import open_bytes
from tilewise.tsv import write_tsv

log = logging.getLogger(__name__)

Ends = frozenset[object]

_COLUMNS = [
    *("pair", "source", "target", "source_entities", "target_entities", "parts"),
    *("mappings", "removed", "precision", "recall", "f1"),
]


def summarise_batch(name: str, outcomes: list[Path], summary: Path, report: Path) -> None:
    rows = [json.loads(outcome.read_text()) for outcome in outcomes]
    rows = [row | _scores(row["rows"], row["reference"]) for row in rows]
    write_tsv(summary, _COLUMNS, ([row.get(column, "NA") for column in _COLUMNS] for row in rows))
    write_page(Path(__file__).with_name("report.html"), report, name=name, pairs=rows)


def read_reference(path: Path) -> list[Mapping]:
    with open_bytes(path) as file:
        content = file.read().lstrip(b"\xef\xbb\xbf \t\r\n")
    if content.startswith((b"<", b"\xff\xfe", b"\xfe\xff")):
        return parse_alignment(content, path)
    return parse_sssom(content.decode(errors="replace"), path)


def compare(rows: list[list[Any]], reference: Path) -> tuple[set[Ends], set[Ends]]:
    """What was found and what was expected, as the OAEI counts: by the two IRIs alone, and with the
    reference's "?" cells counting neither way."""
    cells = [cell for cell in read_reference(reference) if not cell.source.startswith(OBO_IN_OWL)]
    neutral = {frozenset(cell[:2]) for cell in cells if cell.relation == "?"}
    found, expected = ({frozenset(m[:2]) for m in mappings} for mappings in (rows, cells))
    return found - neutral, expected - neutral


def _scores(rows: list[list[Any]], reference: str | None) -> dict[str, Any]:
    if not reference:
        return {}
    found, expected = compare(rows, Path(reference))
    correct = len(found & expected)
    if found and not correct:
        log.warning(f"warning: {reference} has none of the mappings; check its IRIs")
    ratios = {
        "precision": (correct, len(found)),
        "recall": (correct, len(expected)),
        "f1": (2 * correct, len(found) + len(expected)),
    }
    scores = {name: round(part / whole, 4) for name, (part, whole) in ratios.items() if whole}
    return scores | {"in_reference": [frozenset(row[:2]) in expected for row in rows]}

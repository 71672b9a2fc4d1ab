"""Scoring an alignment against a reference."""

import logging
from pathlib import Path
from typing import Any

from tilewise.align.alignment_format import parse_alignment
from tilewise.align.mappings import Mapping
from tilewise.align.sssom import parse_sssom
from tilewise.align.vocabulary import OBO_IN_OWL
from tilewise.io.files import read_whole

log = logging.getLogger(__name__)

Ends = frozenset[object]


def read_reference(path: Path) -> list[Mapping]:
    content = read_whole(path).lstrip(b"\xef\xbb\xbf \t\r\n")
    if content.startswith((b"<", b"\xff\xfe", b"\xfe\xff")):
        return parse_alignment(content, path)
    return parse_sssom(content.decode(errors="replace"), path)


def compare(rows: list[list[Any]], reference: Path) -> tuple[set[Ends], set[Ends]]:
    """Return what was found and what was expected, as the OAEI counts: by the two IRIs alone, and
    with the reference's "?" cells counting neither way."""
    cells = [cell for cell in read_reference(reference) if not cell.source.startswith(OBO_IN_OWL)]
    neutral = {frozenset(cell[:2]) for cell in cells if cell.relation == "?"}
    found, expected = ({frozenset(m[:2]) for m in mappings} for mappings in (rows, cells))
    return found - neutral, expected - neutral


def score(rows: list[list[Any]], reference: str | None) -> dict[str, Any]:
    """Return the precision, recall and F1, and which of the mappings the reference has."""
    if not reference:
        return {}
    found, expected = compare(rows, Path(reference))
    correct = len(found & expected)
    if found and not correct:
        log.warning(f"{reference} has none of the mappings; check its IRIs")
    ratios = {
        "precision": (correct, len(found)),
        "recall": (correct, len(expected)),
        "f1": (2 * correct, len(found) + len(expected)),
    }
    scores = {name: round(part / whole, 4) for name, (part, whole) in ratios.items() if whole}
    return scores | {"in_reference": [frozenset(row[:2]) in expected for row in rows]}

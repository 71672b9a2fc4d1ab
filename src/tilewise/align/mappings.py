"""A mapping between two entities, and the file in which jobs hand mappings on."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

EQUIVALENT, NARROWER, BROADER = "=", "<", ">"  # How the source stands to the target


class Mapping(NamedTuple):
    source: str
    target: str
    relation: str
    confidence: float
    justification: str = "UnspecifiedMatching"  # A term of the SEMAPV vocabulary
    evidence: str = ""


def by_confidence(mapping: Mapping) -> tuple[float, Mapping]:
    """A total order, so that no result depends on which job came first. Ties break by IRI."""
    return -mapping.confidence, mapping


def write_mappings(path: Path, mappings: Iterable[Mapping]) -> None:
    path.write_text(json.dumps(sorted(mappings)))


def read_mappings(path: Path) -> list[Mapping]:
    return [Mapping(*fields) for fields in json.loads(path.read_text())]

"""A mapping between two entities."""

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
    """Give a total order, so that no result depends on which job came first. Ties break by IRI."""
    return -mapping.confidence, mapping

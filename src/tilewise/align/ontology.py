"""What alignment needs of an ontology, as columns with a row for each entity."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

CLASS, CONCEPT = "class", "concept"
OBJECT_PROPERTY, DATA_PROPERTY = "object property", "data property"

# Types of name, the best first. An entity without a label has its IRI's last part as a local name.
LABEL, LOCAL_NAME = "label", "local name"
EXACT, RELATED, NARROW, BROAD = "exact", "related", "narrow", "broad"
NAME_TYPES = (LABEL, LOCAL_NAME, EXACT, RELATED, NARROW, BROAD)

LINKS = ("parents", "wholes", "domains", "ranges")  # The columns that hold entities
TEXT_LISTS = ("names", "name_types", "languages", "words", "xrefs")
COLUMNS = ("iris", "kinds", *TEXT_LISTS, *LINKS, "disjoint")


@dataclass(frozen=True)
class Ontology:
    """Entities are numbered in order of IRI, and links hold those numbers."""

    iris: list[str]
    kinds: list[str]
    names: list[list[str]]  # This and the next three run in parallel; there is at least one name.
    name_types: list[list[str]]
    languages: list[list[str]]
    words: list[list[str]]  # Each name as `words.normalise` gives it
    xrefs: list[list[str]]
    parents: list[list[int]]  # By subclass, subproperty or skos:broader
    wholes: list[list[int]]  # What it is part of
    disjoint: list[list[int]]  # Numbered groups, whose members share no instance with each other
    domains: list[list[int]]
    ranges: list[list[int]]
    iri: str = ""
    skipped_imports: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.iris)

    def label(self, entity: int) -> str:
        return self.names[entity][0]

    def labels(self) -> dict[str, str]:
        return {iri: self.label(entity) for entity, iri in enumerate(self.iris)}

    def is_property(self, entity: int) -> bool:
        return self.kinds[entity] in (OBJECT_PROPERTY, DATA_PROPERTY)

    def subset(self, entities: Iterable[int]) -> Self:
        """Keep these entities, and the relations among them."""
        kept = sorted(entities)
        number = {entity: i for i, entity in enumerate(kept)}
        columns: dict[str, Any] = {name: [getattr(self, name)[e] for e in kept] for name in COLUMNS}
        for name in LINKS:
            columns[name] = [[number[e] for e in row if e in number] for row in columns[name]]
        return replace(self, **columns)

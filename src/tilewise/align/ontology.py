"""What alignment needs of an ontology, as columns with a row for each entity."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

CLASS, CONCEPT = "class", "concept"
OBJECT_PROPERTY, DATA_PROPERTY = "object property", "data property"

# Types of name, the best first. An entity without a label has its IRI's last part as a local name.
LABEL, LOCAL_NAME = "label", "local name"
EXACT, RELATED, NARROW, BROAD = "exact", "related", "narrow", "broad"
NAME_TYPES = (LABEL, LOCAL_NAME, EXACT, RELATED, NARROW, BROAD)

LINKS = ("parents", "wholes", "domains", "ranges")  # The columns that hold entities

_TEXT_LISTS = ("names", "name_types", "languages", "words", "xrefs")
_SCHEMA = pa.schema(
    [("iris", pa.string()), ("kinds", pa.string())]
    + [(column, pa.list_(pa.string())) for column in _TEXT_LISTS]
    + [(column, pa.list_(pa.int32())) for column in (*LINKS, "disjoint")]
)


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

    def is_property(self, entity: int) -> bool:
        return self.kinds[entity] in (OBJECT_PROPERTY, DATA_PROPERTY)

    def subset(self, entities: Iterable[int]) -> Self:
        """These entities, and the relations among them."""
        kept = sorted(entities)
        number = {entity: i for i, entity in enumerate(kept)}
        columns: dict[str, Any] = {
            name: [getattr(self, name)[e] for e in kept] for name in _SCHEMA.names
        }
        for name in LINKS:
            columns[name] = [[number[e] for e in row if e in number] for row in columns[name]]
        return replace(self, **columns)

    def write(self, path: Path) -> None:
        about = {"iri": self.iri, "skipped_imports": self.skipped_imports}
        columns = {name: getattr(self, name) for name in _SCHEMA.names}
        pq.write_table(pa.table(columns, _SCHEMA.with_metadata({"about": json.dumps(about)})), path)

    @classmethod
    def read(cls, path: Path) -> Self:
        table = pq.ParquetFile(path).read(use_threads=False)
        about = json.loads(table.schema.metadata[b"about"])
        imports = tuple(about["skipped_imports"])
        return cls(**table.to_pydict(), iri=about["iri"], skipped_imports=imports)


def count_entities(path: Path) -> int:
    return pq.read_metadata(path).num_rows

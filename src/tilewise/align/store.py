"""Ontologies and mappings in the files in which jobs hand them on."""

import json
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tilewise.align.mappings import Mapping
from tilewise.align.ontology import COLUMNS, LINKS, TEXT_LISTS, Ontology

_SCHEMA = pa.schema(
    [("iris", pa.string()), ("kinds", pa.string())]
    + [(column, pa.list_(pa.string())) for column in TEXT_LISTS]
    + [(column, pa.list_(pa.int32())) for column in (*LINKS, "disjoint")]
)


def write_ontology(path: Path, ontology: Ontology) -> None:
    about = {"iri": ontology.iri, "skipped_imports": ontology.skipped_imports}
    columns = {name: getattr(ontology, name) for name in COLUMNS}
    pq.write_table(pa.table(columns, _SCHEMA.with_metadata({"about": json.dumps(about)})), path)


def open_ontology(path: Path) -> Ontology:
    table = pq.ParquetFile(path).read(use_threads=False)
    about = json.loads(table.schema.metadata[b"about"])
    imports = tuple(about["skipped_imports"])
    return Ontology(**table.to_pydict(), iri=about["iri"], skipped_imports=imports)


def count_entities(path: Path) -> int:
    return pq.read_metadata(path).num_rows


def write_mappings(path: Path, mappings: Iterable[Mapping]) -> None:
    path.write_text(json.dumps(sorted(mappings)))


def read_mappings(path: Path) -> list[Mapping]:
    return [Mapping(*fields) for fields in json.loads(path.read_text())]

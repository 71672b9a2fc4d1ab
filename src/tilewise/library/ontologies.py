"""Aligning two ontologies with the built-in matcher."""

import os
from collections import abc
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from tilewise.align.clean.rules import clean
from tilewise.align.mappings import Mapping
from tilewise.align.matcher.builtin import propose
from tilewise.align.ontology import Ontology
from tilewise.align.read.load import read_ontology
from tilewise.runtime.paths import existing_file

File = str | os.PathLike[str]


def match_ontologies(
    source: File,
    target: File,
    *,
    background: File | Sequence[File] = (),
    imports: abc.Mapping[str, File] | None = None,
    subsumptions: bool = False,
) -> pd.DataFrame:
    """Align two ontology files in any syntax, as an `align` job does with `parts: 1`.

    Args:
        source, target: RDF/XML, Turtle, N-Triples, OWL/XML, OWL functional syntax or OBO.
        background: Ontologies whose synonyms and cross-references may bridge the two.
        imports: A local file for each imported IRI that is wanted. Nothing is fetched.
        subsumptions: Also say what is narrower ("<") or broader (">"), beside what is equal ("=").

    Returns:
        A row for each mapping: source, source_label, relation, target, target_label, confidence,
        justification and evidence.
    """
    local = {iri: existing_file(file, "imports") for iri, file in (imports or {}).items()}

    def read(file: File, name: str) -> Ontology:
        return read_ontology(Path(existing_file(file, name)), local)

    sides = read(source, "source"), read(target, "target")
    files = [background] if isinstance(background, str | os.PathLike) else background
    bridges = [read(file, "background") for file in files]
    kept, _ = clean(propose(*sides, bridges, subsumptions), *sides)
    mappings = pd.DataFrame(kept, columns=Mapping._fields).astype({"confidence": float})
    for end, side in zip(["source", "target"], sides, strict=True):
        mappings[f"{end}_label"] = mappings[end].map(side.labels())
    ends = ["source", "source_label", "relation", "target", "target_label"]
    return mappings[[*ends, "confidence", "justification", "evidence"]]

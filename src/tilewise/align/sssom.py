"""SSSOM: mappings as a TSV of compact IRIs, under a YAML header in comments."""

import csv
import io
import json
import re
from collections.abc import Mapping as Lookup
from pathlib import Path

import yaml

from tilewise import __version__
from tilewise.align.mappings import BROADER, EQUIVALENT, NARROWER, Mapping
from tilewise.align.vocabulary import OBO, SKOS, expand_obo_id
from tilewise.io.tsv import escape_formula, write_tsv
from tilewise.runtime.errors import InputError

# "A broadMatch B" says that B is the broader.
_PREDICATES = {
    EQUIVALENT: "skos:exactMatch",
    NARROWER: "skos:broadMatch",
    BROADER: "skos:narrowMatch",
}
_RELATIONS = {predicate: relation for relation, predicate in _PREDICATES.items()}
_OBO_TERM = re.compile(re.escape(OBO) + r"([A-Za-z][A-Za-z0-9]*)_")
_COLUMNS = [
    *("subject_id", "subject_label", "predicate_id", "object_id", "object_label"),
    *("mapping_justification", "confidence", "comment"),
]


def write_sssom(
    path: Path,
    mappings: list[Mapping],
    labels: tuple[Lookup[str, str], Lookup[str, str]],
    name: str,
) -> None:
    prefixes = {SKOS: "skos", "https://w3id.org/semapv/vocab/": "semapv"}

    def compact(iri: str) -> str:
        obo = _OBO_TERM.match(iri)
        namespace = obo[0] if obo else iri[: max(map(iri[:-1].rfind, "#/:")) + 1]
        prefix = prefixes.setdefault(namespace, obo[1] if obo else f"ns{len(prefixes) - 1}")
        return f"{prefix}:{iri.removeprefix(namespace)}"

    rows = [
        (
            *(compact(m.source), escape_formula(labels[0][m.source]), _PREDICATES[m.relation]),
            *(compact(m.target), escape_formula(labels[1][m.target])),
            *(f"semapv:{m.justification}", m.confidence, escape_formula(m.evidence)),
        )
        for m in mappings
    ]
    header = [
        "curie_map:",
        *(
            f"  {_scalar(prefix)}: {json.dumps(namespace, ensure_ascii=False)}"
            for namespace, prefix in prefixes.items()
        ),
        f"mapping_set_id: https://w3id.org/sssom/mappings/{name}",
        "license: https://w3id.org/sssom/license/unspecified",
        "mapping_tool: tilewise",
        f"mapping_tool_version: {json.dumps(__version__)}",
    ]
    write_tsv(path, _COLUMNS, rows, comments=header)


def _scalar(prefix: str) -> str:
    """YAML would read the prefix NO as false."""
    return prefix if yaml.safe_load(prefix) == prefix else json.dumps(prefix)


def parse_sssom(text: str, path: Path) -> list[Mapping]:
    lines = text.splitlines(keepends=True)
    try:
        header = yaml.load("".join(line[1:] for line in lines if line[:1] == "#"), yaml.BaseLoader)
    except yaml.YAMLError:
        header = None  # Ordinary comments
    prefixes = header.get("curie_map", {}) if isinstance(header, dict) else {}

    def expand(curie: str) -> str:
        prefix, _, local = curie.partition(":")
        return prefixes[prefix] + local if prefix in prefixes else expand_obo_id(curie)

    body = io.StringIO("".join(line for line in lines if line[:1] != "#" and line.strip()))
    table = csv.DictReader(body, delimiter="\t", restval="")
    if not {"subject_id", "object_id"} <= set(table.fieldnames or ()):
        raise InputError(
            f"{path}: it has no columns subject_id and object_id; give SSSOM TSV or Alignment RDF"
        )
    return [
        Mapping(
            expand(row["subject_id"]),
            expand(row["object_id"]),
            _RELATIONS.get(row.get("predicate_id", ""), EQUIVALENT),
            1.0,
        )
        for row in table
        if row.get("predicate_modifier") != "Not"
    ]

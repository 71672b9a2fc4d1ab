"""Statements by IRI, gathered in any order from any number of files, that make an ontology."""

import re
from collections import defaultdict
from urllib.parse import unquote

from tilewise.align import ontology
from tilewise.align.ontology import LABEL, LINKS, LOCAL_NAME, NAME_TYPES, Ontology
from tilewise.align.words import normalise

# The vocabularies that ontologies are written in, which are not what they are about
_META = (
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "http://www.w3.org/2000/01/rdf-schema#",
    "http://www.w3.org/2001/XMLSchema#",
    "http://www.w3.org/2002/07/owl#",
    "http://www.w3.org/2004/02/skos/core#",
    "http://www.w3.org/2008/05/skos-xl#",
    "http://www.geneontology.org/formats/oboInOwl#",
    "_:",
)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")  # XML cannot hold these.


def local_name(iri: str) -> str:
    return re.split("#" if "#" in iri.rstrip("#") else "[/:]", iri.rstrip("/#"))[-1]


class Builder:
    def __init__(self) -> None:
        self.iri = ""
        self.imports: list[str] = []
        self.kinds: dict[str, str] = {}
        self.deprecated: set[str] = set()
        self.names: dict[str, list[tuple[str, str, str]]] = defaultdict(
            list
        )  # Type, language, text
        self.xrefs: dict[str, list[str]] = defaultdict(list)
        self.links: dict[str, dict[str, list[str]]] = {name: defaultdict(list) for name in LINKS}
        self.disjoint: list[list[str]] = []

    def link(self, name: str, subject: str, other: str, kind: str = ontology.CLASS) -> None:
        """Link two entities, which are of `kind` unless they are declared otherwise."""
        self.links[name][subject].append(other)
        self.kinds.setdefault(subject, kind)
        self.kinds.setdefault(other, kind)

    def finish(self, skipped_imports: list[str]) -> Ontology:
        iris = sorted(i for i in self.kinds if i not in self.deprecated and not i.startswith(_META))
        number = {iri: i for i, iri in enumerate(iris)}

        def numbered(others: list[str], but: str = "") -> list[int]:
            return sorted({number[other] for other in others if other in number and other != but})

        disjoint: list[list[int]] = [[] for _ in iris]
        groups = sorted({tuple(numbered(group)) for group in self.disjoint})
        for i, group in enumerate(group for group in groups if len(group) > 1):
            for entity in group:
                disjoint[entity].append(i)

        names = list(map(self._names_of, iris))
        links = {name: [numbered(self.links[name].get(i, []), i) for i in iris] for name in LINKS}
        return Ontology(
            iris=iris,
            kinds=[self.kinds[iri] for iri in iris],
            names=[[text for _, _, text in row] for row in names],
            name_types=[[name_type for name_type, _, _ in row] for row in names],
            languages=[[language for _, language, _ in row] for row in names],
            words=[[normalise(text) for _, _, text in row] for row in names],
            xrefs=[sorted(set(self.xrefs.get(iri, []))) for iri in iris],
            disjoint=disjoint,
            iri=self.iri,
            skipped_imports=tuple(skipped_imports),
            parents=links["parents"],
            wholes=links["wholes"],
            domains=links["domains"],
            ranges=links["ranges"],
        )

    def _names_of(self, iri: str) -> list[tuple[str, str, str]]:
        """List an entity's names, with labels before synonyms and English before other
        languages."""
        names = {
            (name_type, language.lower(), " ".join(_CONTROL.sub(" ", text).split()))
            for name_type, language, text in self.names.get(iri, [])
            if text.strip()
        }
        if not any(name_type == LABEL for name_type, _, _ in names):
            names.add((LOCAL_NAME, "", _CONTROL.sub(" ", unquote(local_name(iri)))))
        return sorted(names, key=lambda n: (NAME_TYPES.index(n[0]), n[1][:2] not in ("", "en"), n))

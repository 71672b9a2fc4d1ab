"""A part as a self-contained OWL file, for matchers that are programs of their own."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

from tilewise.align import ontology
from tilewise.align.ontology import Ontology
from tilewise.align.vocabulary import OBO_IN_OWL, OWL, PART_OF, RDF, RDFS, SYNONYMS

# Concepts become classes, which is all that most matchers read.
_ELEMENTS = {
    ontology.OBJECT_PROPERTY: "owl:ObjectProperty",
    ontology.DATA_PROPERTY: "owl:DatatypeProperty",
}
_NAME_ELEMENTS = {ontology.LABEL: "rdfs:label"} | {
    name_type: iri.replace(OBO_IN_OWL, "oboInOwl:") for name_type, iri in SYNONYMS.items()
}


def valid_iri(iri: str) -> str:
    """Lenient reading lets spaces and the like through, which other parsers refuse."""
    return "".join(quote(c) if c <= " " or c in '<>"{}|\\^`' else c for c in iri)


def write_owl(part: Ontology, path: Path, iri: str) -> None:
    iris = [quoteattr(valid_iri(entity)) for entity in part.iris]
    lines = [
        '<?xml version="1.0" encoding="utf-8"?>',
        f'<rdf:RDF xmlns:rdf="{RDF}" xmlns:rdfs="{RDFS}" xmlns:owl="{OWL}"',
        f'         xmlns:oboInOwl="{OBO_IN_OWL}">',
        f"<owl:Ontology rdf:about={quoteattr(valid_iri(iri))}/>",
        *(f'<owl:AnnotationProperty rdf:about="{synonym}"/>' for synonym in SYNONYMS.values()),
        *([f'<owl:ObjectProperty rdf:about="{PART_OF}"/>'] if any(part.wholes) else []),
    ]
    for entity, kind in enumerate(part.kinds):
        element = _ELEMENTS.get(kind, "owl:Class")
        lines += [
            f"<{element} rdf:about={iris[entity]}>",
            *_statements(part, entity, iris),
            f"</{element}>",
        ]

    groups: dict[int, list[str]] = defaultdict(list)
    for entity, memberships in enumerate(part.disjoint):
        for group in memberships if not part.is_property(entity) else ():
            groups[group].append(iris[entity])
    lines += [_disjointness(members) for members in groups.values() if len(members) > 1]
    path.write_text("\n".join([*lines, "</rdf:RDF>\n"]), encoding="utf-8")


def _statements(part: Ontology, entity: int, iris: list[str]) -> Iterator[str]:
    names = zip(part.names[entity], part.name_types[entity], part.languages[entity], strict=True)
    for text, name_type, language in names:
        if element := _NAME_ELEMENTS.get(name_type):
            tag = f" xml:lang={quoteattr(language)}" if language else ""
            yield f"  <{element}{tag}>{escape(text)}</{element}>"
    under = "rdfs:subPropertyOf" if part.is_property(entity) else "rdfs:subClassOf"
    for parent in part.parents[entity]:
        yield f"  <{under} rdf:resource={iris[parent]}/>"
    for whole in part.wholes[entity]:
        yield (
            f'  <rdfs:subClassOf><owl:Restriction><owl:onProperty rdf:resource="{PART_OF}"/>'
            f"<owl:someValuesFrom rdf:resource={iris[whole]}/></owl:Restriction></rdfs:subClassOf>"
        )
    for element, classes in (
        ("rdfs:domain", part.domains[entity]),
        ("rdfs:range", part.ranges[entity]),
    ):
        if len(classes) == 1:
            yield f"  <{element} rdf:resource={iris[classes[0]]}/>"
        elif classes:
            union = _collection("owl:unionOf", [iris[member] for member in classes])
            yield f"  <{element}><owl:Class>{union}</owl:Class></{element}>"


def _disjointness(members: list[str]) -> str:
    if len(members) == 2:  # In OWL 1's words, for older matchers
        other = f"<owl:disjointWith rdf:resource={members[1]}/>"
        return f"<owl:Class rdf:about={members[0]}>{other}</owl:Class>"
    return f"<owl:AllDisjointClasses>{_collection('owl:members', members)}</owl:AllDisjointClasses>"


def _collection(element: str, members: list[str]) -> str:
    items = "".join(f"<rdf:Description rdf:about={member}/>" for member in members)
    return f'<{element} rdf:parseType="Collection">{items}</{element}>'

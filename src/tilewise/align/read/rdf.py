"""OWL, RDFS and SKOS, from their triples."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any
from uuid import uuid4

from pyoxigraph import BlankNode, Literal

from tilewise.align import ontology
from tilewise.align.ontology import CLASS, CONCEPT, DATA_PROPERTY, OBJECT_PROPERTY
from tilewise.align.read.builder import Builder, local_name
from tilewise.align.vocabulary import OBO, OBO_IN_OWL, OWL, PART_OF, RDF, RDFS, SKOS, SYNONYMS
from tilewise.align.words import normalise

_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
_XSD = "http://www.w3.org/2001/XMLSchema#"
_KINDS = {
    RDF + "Property": OBJECT_PROPERTY,  # Where an entity has two, the later here is taken.
    OWL + "TransitiveProperty": OBJECT_PROPERTY,
    OWL + "SymmetricProperty": OBJECT_PROPERTY,
    OWL + "InverseFunctionalProperty": OBJECT_PROPERTY,
    OWL + "ObjectProperty": OBJECT_PROPERTY,
    OWL + "DatatypeProperty": DATA_PROPERTY,
    SKOS + "Concept": CONCEPT,
    RDFS + "Class": CLASS,
    OWL + "Class": CLASS,
}
_NAMES = {predicate: name_type for name_type, predicate in SYNONYMS.items()} | {
    RDFS + "label": ontology.LABEL,
    SKOS + "prefLabel": ontology.LABEL,
    _SKOS_XL + "prefLabel": ontology.LABEL,
    SKOS + "altLabel": ontology.EXACT,
    _SKOS_XL + "altLabel": ontology.EXACT,
    SKOS + "hiddenLabel": ontology.RELATED,
    OBO + "IAO_0000111": ontology.EXACT,  # Editor preferred term
    OBO + "IAO_0000118": ontology.EXACT,  # Alternative term
    "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#P90": ontology.EXACT,  # NCIt's synonyms
}
# An ontology's own property for names is known by what it is called.
_NAMING = re.compile(r"(.* )?(syn|synonym|(alt|alternative|pref|preferred) (label|name|term))")
_XREFS = (OBO_IN_OWL + "hasDbXref", SKOS + "exactMatch")
_UNUSED = {RDFS + "comment", OBO + "IAO_0000115", SKOS + "definition", OWL + "annotatedTarget"}

Text = tuple[str, str]  # Language and text
Graph = dict[str, dict[str, list[Any]]]  # By predicate, then subject: IRIs, blank nodes and Texts


def index_triples(triples: Iterable[Any]) -> Graph:
    blank = f"_:{uuid4()}"  # Blank nodes are local to their file.
    graph: Graph = defaultdict(lambda: defaultdict(list))
    for triple in triples:
        if (predicate := triple.predicate.value) in _UNUSED:
            continue
        subject, term = triple.subject, triple.object
        if type(term) is Literal:
            value: Text | str = term.language or "", term.value
        else:
            value = blank + term.value if type(term) is BlankNode else term.value
        key = blank + subject.value if type(subject) is BlankNode else subject.value
        graph[predicate][key].append(value)
    return graph


def add_graph(builder: Builder, graph: Graph) -> None:
    typed: dict[str, list[str]] = defaultdict(list)
    for subject, rdf_type in _pairs(graph, RDF + "type"):
        typed[rdf_type].append(subject)
    for rdf_type, kind in _KINDS.items():
        builder.kinds.update(dict.fromkeys(typed[rdf_type], kind))
    for iri in typed[RDF + "Property"]:
        if any(
            end == RDFS + "Literal" or end.startswith(_XSD)
            for end in _nodes(graph, iri, RDFS + "range")
        ):
            builder.kinds[iri] = DATA_PROPERTY
    headers = typed[OWL + "Ontology"] + typed[SKOS + "ConceptScheme"]
    builder.iri = builder.iri or next((iri for iri in headers if not iri.startswith("_:")), "")
    builder.imports += [iri for _, iri in _pairs(graph, OWL + "imports")]

    _add_names(builder, graph)
    _add_hierarchy(builder, graph)
    builder.disjoint += map(list, _pairs(graph, OWL + "disjointWith"))
    for axiom in typed[OWL + "AllDisjointClasses"]:
        builder.disjoint.append(_members(graph, axiom, OWL + "members"))
    for whole in list(graph[OWL + "disjointUnionOf"]):
        builder.disjoint.append(_members(graph, whole, OWL + "disjointUnionOf"))

    builder.deprecated.update(
        typed[OWL + "DeprecatedClass"],
        typed[OWL + "DeprecatedProperty"],
        typed[OWL + "AnnotationProperty"],  # Not deprecated, but as little wanted
        (s for s, (_, text) in _texts(graph, OWL + "deprecated") if text.lower() in ("true", "1")),
        (s for s, o in _pairs(graph, RDFS + "subClassOf") if o == OBO_IN_OWL + "ObsoleteClass"),
    )


def _pairs(graph: Graph, predicate: str) -> list[tuple[str, str]]:
    return [(s, o) for s, objects in graph[predicate].items() for o in objects if type(o) is str]


def _nodes(graph: Graph, subject: str, predicate: str) -> list[str]:
    return [o for o in graph[predicate].get(subject, ()) if type(o) is str]


def _texts(graph: Graph, predicate: str) -> Iterator[tuple[str, Text]]:
    """The text may be the object itself, or the label of a node that stands for it."""
    for subject, objects in graph[predicate].items():
        for term in objects:
            if type(term) is not str:
                yield subject, term
                continue
            for holder in RDFS + "label", _SKOS_XL + "literalForm":
                yield from ((subject, t) for t in graph[holder].get(term, ()) if type(t) is not str)


def _members(graph: Graph, subject: str, predicate: str) -> list[str]:
    """List the items of the RDF list that is the subject's value."""
    members, seen, cells = [], set(), _nodes(graph, subject, predicate)
    while cells:
        if (cell := cells.pop()) not in seen:
            seen.add(cell)
            members += _nodes(graph, cell, RDF + "first")
            cells += _nodes(graph, cell, RDF + "rest")
    return members


def _called(graph: Graph, iri: str) -> set[str]:
    labels = [text[1] for text in graph[RDFS + "label"].get(iri, ()) if type(text) is not str]
    return {normalise(name) for name in [local_name(iri), *labels]}


def _add_names(builder: Builder, graph: Graph) -> None:
    for predicate in list(graph):
        name_type = _NAMES.get(predicate)
        if not name_type and any(map(_NAMING.fullmatch, _called(graph, predicate))):
            name_type = ontology.EXACT
        if name_type:
            for subject, (language, text) in _texts(graph, predicate):
                builder.names[subject].append((name_type, language, text))
    for predicate in _XREFS:
        for subject, (_, text) in _texts(graph, predicate):
            builder.xrefs[subject].append(text)
    for subject, other in _pairs(graph, SKOS + "exactMatch"):
        builder.xrefs[subject].append(other)


def _add_hierarchy(builder: Builder, graph: Graph) -> None:
    part_of = {PART_OF} | {
        iri
        for iri in {iri for _, iri in _pairs(graph, OWL + "onProperty")}
        if any(f" {name}".endswith(" part of") for name in _called(graph, iri))
    }
    equivalents = _pairs(graph, OWL + "equivalentClass")
    subclasses = _pairs(graph, RDFS + "subClassOf") + equivalents + [(b, a) for a, b in equivalents]
    for entity, expression in subclasses:
        if entity.startswith("_:"):
            continue
        builder.kinds.setdefault(entity, CLASS)
        for term in [expression, *_members(graph, expression, OWL + "intersectionOf")]:
            if not term.startswith("_:"):
                builder.link("parents", entity, term)
            elif part_of.intersection(_nodes(graph, term, OWL + "onProperty")):
                for whole in _nodes(graph, term, OWL + "someValuesFrom"):
                    builder.link("wholes", entity, whole)
            else:
                builder.disjoint += ([entity, o] for o in _nodes(graph, term, OWL + "complementOf"))
    for entity, expression in equivalents:
        for member in _members(graph, expression, OWL + "unionOf"):
            builder.link("parents", member, entity)

    narrower = [(b, a) for a, b in _pairs(graph, SKOS + "narrower")]
    for entity, parent in _pairs(graph, SKOS + "broader") + narrower:
        builder.link("parents", entity, parent, CONCEPT)
    for entity, parent in _pairs(graph, RDFS + "subPropertyOf"):
        builder.links["parents"][entity].append(parent)
    for name in "domain", "range":
        for entity, expression in _pairs(graph, RDFS + name):
            members = _members(graph, expression, OWL + "unionOf")
            builder.links[name + "s"][entity] += [expression, *members]

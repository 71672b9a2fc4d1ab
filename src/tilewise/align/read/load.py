"""Reading an ontology from its file. Its syntax is told from its content."""

import io
import logging
import re
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

from pyoxigraph import RdfFormat, parse

from tilewise.align.hierarchy import depth
from tilewise.align.ontology import Ontology
from tilewise.align.read.builder import Builder
from tilewise.align.read.obo import add_obo
from tilewise.align.read.rdf import Graph, add_graph, index_triples
from tilewise.align.safe_xml import MAX_DEPTH, vet_xml
from tilewise.align.vocabulary import RDF
from tilewise.io.files import decode, read_whole
from tilewise.runtime.errors import InputError, counted, some

log = logging.getLogger(__name__)

_XML = re.compile(rb"\xff\xfe|\xfe\xff|\s*<([?!]|[\w:.-]+\s|html)", re.IGNORECASE)
_FUNCTIONAL = re.compile(rb"(?:\s|#.*+)*+(Prefix|Ontology)\s*\(")
_OBO = re.compile(rb"^(format-version:|\[Term\])", re.MULTILINE)
_MAX_LEVELS = 5000  # The merge holds the ancestors of every entity that is mapped.
_SYNTAXES = "RDF/XML, Turtle, N-Triples, OWL/XML, OWL functional syntax or OBO"


def read_ontology(file: Path, imports: dict[str, str]) -> Ontology:
    """Read an ontology, with those of its imports that `imports` gives a local file for."""
    builder, files = Builder(), [file]
    for path in files:  # It grows as imports turn up.
        _add_file(builder, path)
        wanted = dict.fromkeys(Path(imports[iri]) for iri in builder.imports if iri in imports)
        files += [path for path in wanted if path not in files]
    skipped = sorted(set(builder.imports) - set(imports) - {builder.iri})
    ontology = builder.finish(skipped)
    if not ontology:
        remedy = f"name local files under imports for {some(skipped)}" if skipped else None
        raise InputError(
            f"{file}: it has no classes, properties or SKOS concepts; "
            + (remedy or f"give an ontology in {_SYNTAXES}")
        )
    if (levels := depth(ontology.parents)) > _MAX_LEVELS:
        raise InputError(
            f"{file}: its hierarchy is {levels:,} levels deep, and the limit is {_MAX_LEVELS:,}; "
            "check that subclass is not used for a sequence"
        )
    if skipped:
        log.warning(
            f"{file}: skipped {counted(len(skipped), 'import')}, as nothing is fetched: "
            f"{some(skipped, limit=50)}; to use one, name a local file for it under imports"
        )
    return ontology


def _add_file(builder: Builder, path: Path) -> None:
    content = read_whole(path).removeprefix(b"\xef\xbb\xbf")
    head = content[: 1 << 16]
    try:
        if _XML.match(head):
            _add_xml(builder, content.lstrip() if head[:1].isspace() else content, path)
        elif _OBO.search(head):
            add_obo(builder, io.StringIO(decode(content), newline=None), path)
        elif _FUNCTIONAL.match(head):
            _check_nesting(content, path)
            _add_owl(builder, decode(content), "ofn", path)
        else:
            add_graph(builder, _from_rdf(content, RdfFormat.TURTLE, path))
    except InputError:
        raise
    except (SyntaxError, ValueError) as error:
        reason = " ".join(str(error).split())[:200]
        raise InputError(
            f"{path}: cannot be read as an ontology ({reason}); give a complete file in {_SYNTAXES}"
        ) from error


def _from_rdf(content: bytes, syntax: RdfFormat, path: Path) -> Graph:
    return index_triples(parse(content, syntax, base_iri=path.resolve().as_uri(), lenient=True))


def _add_owl(builder: Builder, text: str, syntax: Literal["ofn", "owx"], path: Path) -> None:
    import pyhornedowl  # Slow to import, and seldom needed
    from pyhornedowl.model import Class, DisjointClasses

    try:
        owl = pyhornedowl.open_ontology_from_string(text, syntax)
    except ValueError as error:  # Its message is a dump of the parser's state.
        place = re.search(r"(?:Byte\w+\(|location: \w+\(+)(\d+)", str(error))
        line = text.encode().count(b"\n", 0, int(place[1])) + 1 if place else None
        fault = re.search(r'ValidityError\("(.*?)"', str(error))
        where = f" on line {line}" if line else ""
        raise ValueError((fault[1] if fault else "a syntax error") + where) from error
    add_graph(builder, _from_rdf(owl.save_to_string("rdf").encode(), RdfFormat.RDF_XML, path))
    # Its RDF sets only the first of several disjoint classes against the others.
    for axiom in owl.get_axioms() if "DisjointClasses" in text else ():
        if isinstance(disjoint := axiom.component, DisjointClasses):
            builder.disjoint.append([str(c.first) for c in disjoint.first if isinstance(c, Class)])


def _add_xml(builder: Builder, content: bytes, path: Path) -> None:
    facts = vet_xml(content, path)
    if facts.root == "Ontology":
        return _add_owl(builder, _rewritten(content), "owx", path)
    if facts.root != "RDF":
        raise ValueError(f"its root element is <{facts.root}>")
    if not facts.declares_entities:  # Only expat is trusted to expand them.
        with suppress(SyntaxError):
            return add_graph(builder, _from_rdf(content, RdfFormat.RDF_XML, path))
    return add_graph(builder, _from_rdf(_rewritten(content).encode(), RdfFormat.RDF_XML, path))


def _rewritten(content: bytes) -> str:
    """Drop entities and the declared encoding, and turn `rdf:ID`, often invalid, to `rdf:about`."""
    root = ElementTree.fromstring(content)
    stack = list(root)
    while stack:
        node = stack.pop()
        if (identifier := node.attrib.pop(f"{{{RDF}}}ID", None)) is not None:
            node.set(f"{{{RDF}}}about", "#" + identifier)
        for link in node:  # Nodes and their properties alternate, unless parseType says otherwise.
            if link.get(f"{{{RDF}}}parseType") in (None, "Collection"):
                stack += link
    return ElementTree.tostring(root, encoding="unicode")


def _check_nesting(content: bytes, path: Path) -> None:
    """The parser of functional syntax recurses."""
    code = re.sub(rb'"(?:[^"\\]++|\\.)*+"|<[^>]*>|#.*', b"", content)
    steps = (1 if byte == ord("(") else -1 for byte in re.sub(rb"[^()]+", b"", code))
    if max(accumulate(steps), default=0) > MAX_DEPTH:
        raise InputError(
            f"{path}: expressions nest more than {MAX_DEPTH} deep; save it as N-Triples"
        )

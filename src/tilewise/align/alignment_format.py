"""The Alignment format of the OAEI, read as plain XML since RDF parsers refuse many real files."""

import math
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import escape, quoteattr

from tilewise.align.mappings import Mapping
from tilewise.align.safe_xml import vet_xml
from tilewise.runtime.errors import InputError, quoted

_PAGE = """\
<?xml version="1.0" encoding="utf-8"?>
<rdf:RDF xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"
         xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<Alignment>
  <xml>yes</xml>
  <level>0</level>
  <type>**</type>
  <onto1><Ontology rdf:about={source}/></onto1>
  <onto2><Ontology rdf:about={target}/></onto2>
{cells}</Alignment>
</rdf:RDF>
"""
_CELL = """\
  <map>
    <Cell>
      <entity1 rdf:resource={source}/>
      <entity2 rdf:resource={target}/>
      <relation>{relation}</relation>
      <measure rdf:datatype="http://www.w3.org/2001/XMLSchema#float">{confidence}</measure>
    </Cell>
  </map>
"""


def write_alignment(path: Path, mappings: Iterable[Mapping], source: str, target: str) -> None:
    cells = "".join(
        _CELL.format(
            source=quoteattr(mapping.source),
            target=quoteattr(mapping.target),
            relation=escape(mapping.relation),
            confidence=mapping.confidence,
        )
        for mapping in mappings
    )
    page = _PAGE.format(source=quoteattr(source), target=quoteattr(target), cells=cells)
    path.write_text(page, encoding="utf-8")


def parse_alignment(content: bytes, path: Path) -> list[Mapping]:
    vet_xml(content, path)
    elements = list(ElementTree.fromstring(content).iter())
    if not any(_local(element.tag) == "Alignment" for element in elements):
        raise InputError(f"{path}: it has no <Alignment>; give a file in the Alignment format")
    mappings = []
    for cell in (element for element in elements if _local(element.tag) == "Cell"):
        fields = {_local(child.tag): _value(child) for child in cell}
        if fields.get("entity1") and fields.get("entity2"):  # Others join expressions.
            confidence = parse_confidence(fields.get("measure") or "1", path)
            relation = fields.get("relation") or "="
            mappings.append(Mapping(fields["entity1"], fields["entity2"], relation, confidence))
    return mappings


def parse_confidence(text: str, path: Path) -> float:
    try:
        if math.isfinite(value := float(text)):
            return max(value, 0.0)
    except ValueError:
        pass
    raise InputError(f"{path}: the confidence {quoted(text)} is not a number; give one from 0 to 1")


def _local(tag: str) -> str:
    return tag.rpartition("}")[2]


def _value(element: ElementTree.Element) -> str:
    resources = (value for name, value in element.items() if _local(name) == "resource")
    return next(resources, element.text or "").strip()

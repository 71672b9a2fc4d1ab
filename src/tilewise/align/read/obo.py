"""The OBO flat format, line by line: strict parsers refuse many of the files in use."""

import re
from collections.abc import Iterable
from pathlib import Path

from tilewise.align import ontology
from tilewise.align.read.builder import Builder
from tilewise.align.vocabulary import OBO, expand_obo_id
from tilewise.runtime.errors import InputError

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*)')
_TRAILER = re.compile(r"\s+(?:\{[^{}]*=[^{}]*\}\s*)?(?:! .*)?$")  # Modifiers and a comment
_ESCAPE = re.compile(r"\\(.)")
_KINDS = {"[Term]": ontology.CLASS, "[Typedef]": ontology.OBJECT_PROPERTY}
_PART_OF = ("part_of", "BFO:0000050", "OBO_REL:part_of")
_SCOPES = (ontology.EXACT, ontology.RELATED, ontology.NARROW, ontology.BROAD)


def add_obo(builder: Builder, lines: Iterable[str], path: Path) -> None:
    stanza, statements, namespace = "", list[tuple[str, str]](), ""
    for number, raw in enumerate(lines, start=1):
        line = raw.strip()
        tag, colon, value = line.partition(":")
        value = value.strip()
        if line.startswith("[") and line.endswith("]"):
            _add_stanza(builder, stanza, statements, namespace)
            stanza, statements = line, []
        elif line and not raw.endswith("\n") and _is_cut_short(tag, value, builder):
            raise InputError(
                f"{path}, line {number}: the file ends in mid-line; copy it again or, if it is "
                "complete, end it with a newline"
            )
        elif stanza and colon and value:
            statements.append((tag, value))
        elif tag == "ontology":
            namespace = value
            builder.iri = builder.iri or (value if "://" in value else f"{OBO}{value}.owl")
        elif tag == "import":
            builder.imports.append(value)
    _add_stanza(builder, stanza, statements, namespace)


def _is_cut_short(tag: str, value: str, builder: Builder) -> bool:
    """Tell whether a last line without its newline may have lost anything that matters."""
    if value.startswith('"'):
        return not (_QUOTED.match(value) and "]" in value.rpartition('"')[2])
    if tag == "is_a" and "!" not in value:
        return expand_obo_id(value) not in builder.kinds
    return not (tag.startswith("!") or "!" in value or value in ("true", "false"))


def _add_stanza(
    builder: Builder, stanza: str, statements: list[tuple[str, str]], namespace: str
) -> None:
    def iri_of(value: str) -> str:
        identifier = _unescaped(re.split(r"[\s!]", value)[0])
        return expand_obo_id(identifier if ":" in identifier else f"{namespace}#{identifier}")

    iri = next((iri_of(value) for tag, value in statements if tag == "id"), None)
    if not iri or stanza not in _KINDS:
        return
    kind = builder.kinds[iri] = _KINDS[stanza]
    for tag, value in statements:
        if tag == "name":
            builder.names[iri].append((ontology.LABEL, "", _unescaped(_TRAILER.sub("", value))))
        elif tag.endswith("synonym") and (match := _QUOTED.match(value)):
            scope = tag.removesuffix("_synonym") if "_" in tag else match[2].lower()
            scope = scope if scope in _SCOPES else ontology.RELATED
            builder.names[iri].append((scope, "", _unescaped(match[1])))
        elif tag in ("xref", "xref_analog"):
            builder.xrefs[iri].append(_unescaped(value.split()[0]))
        elif tag == "is_a":
            builder.link("parents", iri, iri_of(value), kind)
        elif tag in ("relationship", "intersection_of") and kind == ontology.CLASS:
            first, *rest = _TRAILER.sub("", value).split()
            if rest and first in _PART_OF:
                builder.link("wholes", iri, iri_of(rest[0]))
            elif not rest and tag == "intersection_of":
                builder.link("parents", iri, iri_of(first))
        elif tag == "equivalent_to":
            builder.link("parents", iri, iri_of(value), kind)
            builder.link("parents", iri_of(value), iri, kind)
        elif tag == "disjoint_from":
            builder.disjoint.append([iri, iri_of(value)])
        elif tag in ("domain", "range"):
            builder.links[tag + "s"][iri].append(iri_of(value))
        elif tag in ("is_obsolete", "is_metadata_tag") and value.startswith("true"):
            builder.deprecated.add(iri)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: " " if match[1] in "ntW" else match[1], text)

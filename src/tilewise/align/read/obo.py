"""The OBO flat format, line by line: strict parsers refuse many of the files in use."""

import re
from collections.abc import Iterable
from pathlib import Path

from tilewise.align import ontology
from tilewise.align.read.draft import Draft
from tilewise.align.vocabulary import OBO, expand_obo_id
from tilewise.errors import InputError

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*)')
_TRAILER = re.compile(r"\s+(?:\{[^{}]*=[^{}]*\}\s*)?(?:! .*)?$")  # Modifiers and a comment
_ESCAPE = re.compile(r"\\(.)")
_KINDS = {"[Term]": ontology.CLASS, "[Typedef]": ontology.OBJECT_PROPERTY}
_PART_OF = ("part_of", "BFO:0000050", "OBO_REL:part_of")
_SCOPES = (ontology.EXACT, ontology.RELATED, ontology.NARROW, ontology.BROAD)


def add_obo(draft: Draft, lines: Iterable[str], path: Path) -> None:
    stanza, statements, namespace = "", list[tuple[str, str]](), ""
    for number, raw in enumerate(lines, start=1):
        line = raw.strip()
        tag, colon, value = line.partition(":")
        value = value.strip()
        if line.startswith("[") and line.endswith("]"):
            _add_stanza(draft, stanza, statements, namespace)
            stanza, statements = line, []
        elif line and not raw.endswith("\n") and _is_cut_short(tag, value, draft):
            raise InputError(
                f"{path}, line {number}: the file ends in mid-line; copy it again or, if it is "
                "complete, end it with a newline"
            )
        elif stanza and colon and value:
            statements.append((tag, value))
        elif tag == "ontology":
            namespace = value
            draft.iri = draft.iri or (value if "://" in value else f"{OBO}{value}.owl")
        elif tag == "import":
            draft.imports.append(value)
    _add_stanza(draft, stanza, statements, namespace)


def _is_cut_short(tag: str, value: str, draft: Draft) -> bool:
    """Whether a last line without its newline may have lost anything that matters."""
    if value.startswith('"'):
        return not (_QUOTED.match(value) and "]" in value.rpartition('"')[2])
    if tag == "is_a" and "!" not in value:
        return expand_obo_id(value) not in draft.kinds
    return not (tag.startswith("!") or "!" in value or value in ("true", "false"))


def _add_stanza(
    draft: Draft, stanza: str, statements: list[tuple[str, str]], namespace: str
) -> None:
    def iri_of(value: str) -> str:
        identifier = _unescaped(re.split(r"[\s!]", value)[0])
        return expand_obo_id(identifier if ":" in identifier else f"{namespace}#{identifier}")

    iri = next((iri_of(value) for tag, value in statements if tag == "id"), None)
    if not iri or stanza not in _KINDS:
        return
    kind = draft.kinds[iri] = _KINDS[stanza]
    for tag, value in statements:
        if tag == "name":
            draft.names[iri].append((ontology.LABEL, "", _unescaped(_TRAILER.sub("", value))))
        elif tag.endswith("synonym") and (match := _QUOTED.match(value)):
            scope = tag.removesuffix("_synonym") if "_" in tag else match[2].lower()
            scope = scope if scope in _SCOPES else ontology.RELATED
            draft.names[iri].append((scope, "", _unescaped(match[1])))
        elif tag in ("xref", "xref_analog"):
            draft.xrefs[iri].append(_unescaped(value.split()[0]))
        elif tag == "is_a":
            draft.link("parents", iri, iri_of(value), kind)
        elif tag in ("relationship", "intersection_of") and kind == ontology.CLASS:
            first, *rest = _TRAILER.sub("", value).split()
            if rest and first in _PART_OF:
                draft.link("wholes", iri, iri_of(rest[0]))
            elif not rest and tag == "intersection_of":
                draft.link("parents", iri, iri_of(first))
        elif tag == "equivalent_to":
            draft.link("parents", iri, iri_of(value), kind)
            draft.link("parents", iri_of(value), iri, kind)
        elif tag == "disjoint_from":
            draft.disjoint.append([iri, iri_of(value)])
        elif tag in ("domain", "range"):
            draft.links[tag + "s"][iri].append(iri_of(value))
        elif tag in ("is_obsolete", "is_metadata_tag") and value.startswith("true"):
            draft.deprecated.add(iri)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: " " if match[1] in "ntW" else match[1], text)

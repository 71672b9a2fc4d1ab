"""Vet XML before any other parser sees it.

Expat reads no external entity, and gives up when internal ones multiply the text a hundredfold.
"""

from dataclasses import dataclass
from pathlib import Path
from xml.parsers import expat

from tilewise.runtime.errors import InputError

MAX_DEPTH = 200


@dataclass
class XmlFacts:
    root: str = ""  # Without its prefix
    declares_entities: bool = False


def vet_xml(content: bytes, path: Path) -> XmlFacts:
    facts, depth, parser = XmlFacts(), 0, expat.ParserCreate()

    def refuse(fault: str) -> InputError:
        return InputError(f"{path}, line {parser.CurrentLineNumber}: {fault}")

    def start(name: str, _: object) -> None:
        nonlocal depth
        facts.root, depth = facts.root or name.rpartition(":")[2], depth + 1
        if depth > MAX_DEPTH:
            raise refuse(f"elements nest more than {MAX_DEPTH} deep; save the file as N-Triples")

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1

    def entity(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None:
            raise refuse(f"the external entity {name!r} is never read; put its text in the file")
        facts.declares_entities = True

    def doctype(name: str, system_id: str | None, *_: object) -> None:
        if system_id and name.lower() != "html":
            raise refuse(
                f"the external DTD {system_id!r} is never read; remove it from the DOCTYPE"
            )

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler, parser.StartDoctypeDeclHandler = entity, doctype
    try:
        parser.Parse(content, True)
    except InputError:
        raise
    except (expat.ExpatError, ValueError, LookupError) as error:  # The last two: unknown encodings
        fault = str(error).partition(": line")[0]
        if "amplification" in fault:
            raise refuse(
                "its XML entities expand without bound; write them out, or remove them"
            ) from None
        raise refuse(
            f"not well-formed XML ({fault}); copy it again if it is cut short, or save it as UTF-8"
        ) from None
    return facts

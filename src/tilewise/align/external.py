"""Matchers that are programs of their own: LogMap, or any command."""

import logging
import os
import re
import shlex
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from tilewise.align.alignment_format import parse_alignment, parse_confidence
from tilewise.align.batch import MatcherSettings
from tilewise.align.mappings import BROADER, EQUIVALENT, NARROWER, Mapping
from tilewise.align.ontology import Ontology
from tilewise.align.owl import valid_iri, write_owl
from tilewise.align.vocabulary import RDFS, SYNONYMS
from tilewise.runtime.errors import InputError, counted
from tilewise.runtime.reads.observer import observed

log = logging.getLogger(__name__)

_NOTHING = "it wrote no alignment"
_PLACEHOLDER = re.compile(r"""(["']?)\{(source|target|output)\}\1""")

# Unless told otherwise, LogMap sends labels to a translation service and to BioPortal.
_LOGMAP_PARAMETERS = [
    *(
        f"{name}|false"
        for name in ("allow_multilingual", "call_online_translator", "allow_bioportal")
    ),
    "glogal_info|true",  # Spelt so in LogMap
    *(f"annotation_URI|{iri}" for iri in (RDFS + "label", SYNONYMS["exact"], SYNONYMS["related"])),
]


def run_matcher(
    source: Ontology, target: Ontology, settings: MatcherSettings, place: Path
) -> list[Mapping]:
    """Run the matcher on OWL copies, each attempt in a new folder. `place` is for messages."""
    name, matcher = (
        ("LogMap", _logmap) if settings.matcher == "logmap" else ("the command", _command)
    )
    for attempt in range(1, settings.retries + 2):
        with tempfile.TemporaryDirectory() as scratch:  # LogMap takes no space in its path.
            folder = Path(scratch).absolute()
            for side, part in ("source", source), ("target", target):
                write_owl(part, folder / f"{side}.owl", f"urn:tilewise:{side}")
            try:
                return _own_entities(matcher(settings, folder), source, target, name)
            except InputError as error:
                failure = str(error).replace(f"{folder}{os.sep}", "")
                log.warning(f"attempt {attempt} of {name} failed: {failure}")
    raise InputError(
        f"{place}: {name} failed in {counted(attempt, 'attempt')} ({failure}); "
        "its own messages are in this job's log under logs/align"
    )


def _command(settings: MatcherSettings, folder: Path) -> list[Mapping]:
    output = folder / "alignment.rdf"
    paths = {"source": folder / "source.owl", "target": folder / "target.owl", "output": output}
    line = _PLACEHOLDER.sub(lambda match: shlex.quote(str(paths[match[2]])), settings.matcher)
    with observed():
        _run(["/bin/sh", "-c", line], Path.cwd(), settings.timeout)
    if not output.is_file() or not output.stat().st_size:
        raise InputError(_NOTHING)
    return parse_alignment(output.read_bytes().lstrip(), output)


def _logmap(settings: MatcherSettings, folder: Path) -> list[Mapping]:
    (folder / "parameters.txt").write_text("\n".join(_LOGMAP_PARAMETERS) + "\n")
    command = [
        *("java", f"-Xmx{settings.matcher_memory}m", "--add-opens=java.base/java.lang=ALL-UNNAMED"),
        *("-Dfile.encoding=UTF-8", "-jar", os.path.abspath(settings.jar or ""), "MATCHER"),
        *((folder / f"{side}.owl").as_uri() for side in ("source", "target")),
        *(f"{folder}/", "false"),
    ]
    output = folder / "logmap2_mappings.txt"  # Its RDF leaves & unescaped.
    crashed = "Exception" in _run(command, folder, settings.timeout)  # It exits with 0 regardless.
    if not output.is_file() or (crashed and not output.stat().st_size):
        raise InputError(_NOTHING)
    rows = (line.split("|") for line in output.read_text(encoding="utf-8").splitlines())
    return [
        Mapping(row[0], row[1], row[2], parse_confidence(row[3], output))
        for row in rows
        if len(row) > 3
    ]


def _run(command: list[str], cwd: Path, timeout: int) -> str:
    """Return what a command printed. In a process group of its own, all that it starts ends with
    it.
    """
    with tempfile.TemporaryFile("w+", errors="replace") as messages:
        process = subprocess.Popen(
            command,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=messages,
            stderr=messages,
            process_group=0,
        )
        try:
            status = process.wait(timeout)
        except subprocess.TimeoutExpired:
            raise InputError(f"it ran past the timeout of {timeout:,} s") from None
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            messages.seek(0)
            printed = messages.read()
            log.debug(f"{shlex.join(command)}\n{printed}")
    if status:
        raise InputError(f"it exited with status {status}")
    return printed


def _own_entities(
    found: list[Mapping], source: Ontology, target: Ontology, name: str
) -> list[Mapping]:
    """Keep the mappings between the part's entities, from source to target, under their true
    IRIs."""
    sources, targets = ({valid_iri(iri): iri for iri in side.iris} for side in (source, target))
    reverse = {EQUIVALENT: EQUIVALENT, NARROWER: BROADER, BROADER: NARROWER}
    scale = max([1.0, *(mapping.confidence for mapping in found)])  # Some give percentages.
    mappings = []
    for a, b, relation, confidence, *_ in found:
        if relation in reverse and not (a in sources and b in targets):
            a, b, relation = b, a, reverse[relation]
        if relation in reverse and a in sources and b in targets:
            mappings.append(
                Mapping(
                    sources[a], targets[b], relation, confidence / scale, evidence=f"from {name}"
                )
            )
    if found and not mappings:
        raise InputError(
            "none of its mappings joins a source entity to a target entity by =, < or >"
        )
    if ignored := len(found) - len(mappings):
        log.warning(f"ignored {counted(ignored, 'mapping')} with an unknown entity or relation")
    return mappings

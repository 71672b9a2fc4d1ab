"""A job's config as pairs of files. The Snakefile imports this module, so it stays light."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from tilewise.runtime.errors import InputError, quoted
from tilewise.runtime.paths import workflow_input

_PLACEHOLDERS = ("{source}", "{target}", "{output}")
_RESERVED = ("summary.tsv", "report.html")


@dataclass(frozen=True)
class Pair:
    name: str
    source: str
    target: str
    reference: str | None = None


@dataclass(frozen=True)
class MatcherSettings:
    """The config's schema describes each field, and gives its default."""

    matcher: str
    subsumptions: bool
    jar: str | None
    matcher_memory: int
    timeout: int
    retries: int


def short_name(path: str) -> str:
    """Return a file's name without its extensions, as far as it can name a folder."""
    stem = Path(re.sub(r"\.(gz|bz2|xz|zst)$", "", path)).stem
    return re.sub(r"[^\w .-]", "_", stem)


def ontology_key(path: str) -> str:
    """Return a name that tells apart files of the same name in different folders."""
    return f"{short_name(path)}-{hashlib.sha256(path.encode()).hexdigest()[:6]}"


def list_pairs(job: Mapping[str, Any], place: str) -> dict[str, Pair]:
    """Return the job's pairs by name, once its keys are known to go together. `place` is for
    messages.
    """
    _check_matcher(job, place)
    forms = [bool(job["source"] or job["target"]), bool(job["ontologies"]), bool(job["pairs"])]
    if sum(forms) != 1 or bool(job["source"]) != bool(job["target"]):
        raise InputError(f"{place}: give exactly one of: source with target, ontologies, or pairs")
    if job["reference"] and not job["source"]:
        raise InputError(f"{place}: a reference belongs to one pair; list references under pairs")
    if len(job["ontologies"]) == 1:
        raise InputError(f"{place}: ontologies has one file; list two or more")

    if job["pairs"]:
        pairs, place = _read_pairs(Path(job["pairs"])), job["pairs"]
    elif job["ontologies"]:
        pairs = [_named(*files) for files in combinations(job["ontologies"], 2)]
    else:
        pairs = [_named(job["source"], job["target"], job["reference"])]

    by_folder: dict[str, Pair] = {}
    for pair in pairs:
        first = by_folder.setdefault(pair.name.casefold(), pair)  # Some file systems ignore case.
        if first is not pair:
            raise InputError(
                f"{place}: the pairs {first.source} with {first.target}, and {pair.source} with "
                f"{pair.target}, are both called {quoted(pair.name)}; name them in a table of pairs"
            )
    return {pair.name: pair for pair in pairs}


def _named(source: str, target: str, reference: str | None = None, name: str | None = None) -> Pair:
    return Pair(name or f"{short_name(source)}-{short_name(target)}", source, target, reference)


def _check_matcher(job: Mapping[str, Any], place: str) -> None:
    matcher = job["matcher"]
    if matcher not in ("builtin", "logmap") and not all(p in matcher for p in _PLACEHOLDERS):
        raise InputError(
            f"{place}: matcher is {quoted(matcher)}; "
            f"use builtin, logmap, or a command with {' '.join(_PLACEHOLDERS)}"
        )
    if (matcher == "logmap") != bool(job["jar"]):
        raise InputError(f"{place}: `matcher: logmap` and jar go together; give both or neither")
    for key in "background", "subsumptions":
        if job[key] and matcher != "builtin":
            raise InputError(f"{place}: only the built-in matcher takes {key}; remove one of them")


def _read_pairs(path: Path) -> list[Pair]:
    from tilewise.io.records import read_records  # Only a job with such a table waits for it.

    table = read_records(path)
    # Among rows of text alone, a title as wide as the table passes for its header.
    for at, header in enumerate([table.names, *(row.cells for row in table.head)]):
        if {"source", "target"} <= {*(names := [name.lower().lstrip("# ") for name in header])}:
            rows = [row for row in table.head[at:] if not row[0].startswith("#")]
            break
    else:
        raise InputError(f"{path}: no line names the columns source and target; add that header")
    if not rows:
        raise InputError(f"{path}: no pairs follow the header; add a row for each")
    return [
        _pair_of_row(
            {name: cell for name, cell in zip(names, row.cells, strict=False) if cell},
            f"{path}, line {row.line}",
        )
        for row in rows
    ]


def _pair_of_row(cells: dict[str, str], place: str) -> Pair:
    if not ("source" in cells and "target" in cells):
        raise InputError(f"{place}: the source or the target is empty; give both")
    name = cells.get("name")
    if name and (not re.fullmatch(r"\w[\w .-]*", name) or name in _RESERVED):
        raise InputError(
            f"{place}: {quoted(name)} cannot name a folder; use letters, digits and hyphens"
        )
    source, target = (workflow_input(cells[column], place) for column in ("source", "target"))
    reference = cells.get("reference", "NA")
    return _named(
        source, target, None if reference == "NA" else workflow_input(reference, place), name
    )

"""The record beside a job's results: what they were made from, how, and with which software."""

import hashlib
import json
import platform
from importlib.metadata import distributions
from pathlib import Path
from typing import Any
from uuid import uuid4

from tilewise import __version__, fingerprint


def checksum_inputs(files: list[Path], known: Path, checksums: Path) -> None:
    """A step of its own, so that a new setting does not read the inputs again."""
    known.mkdir(parents=True, exist_ok=True)
    checksums.write_text(json.dumps([_remembered(path, known) for path in files]))


def write_provenance(
    section: str, name: str, job: dict[str, Any], checksums: Path, record: Path
) -> None:
    packages = {package.name.lower(): package.version for package in [*distributions()][::-1]}
    content = {
        "tilewise": {"version": __version__, "source": fingerprint.of_source(section)},
        "inputs": json.loads(checksums.read_text()),
        "config": {section: {name: job}},
        "python": platform.python_version(),
        "packages": dict(sorted(packages.items())),
    }
    record.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def _remembered(path: Path, known: Path) -> dict[str, object]:
    """Jobs that name the same file read it once."""
    entry = known / fingerprint.of_text(f"{path} {fingerprint.of_file(path)}")
    if not entry.exists():
        draft = entry.with_suffix(f".{uuid4().hex}")
        draft.write_text(json.dumps(_describe(path)))
        draft.replace(entry)
    return json.loads(entry.read_text())


def _describe(path: Path) -> dict[str, object]:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
        return {"path": str(path), "bytes": file.tell(), "sha256": digest.hexdigest()}

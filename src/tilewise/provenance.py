"""The record beside a job's results: what they were made from, how, and with which software."""

import json
import platform
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from tilewise import __version__, fingerprint
from tilewise.drafts import replacing


def checksum_inputs(files: list[Path], known: Path, checksums: Path) -> None:
    """A step of its own, so that a new setting does not read the inputs again."""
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
        about = {
            "path": str(path),
            "bytes": path.stat().st_size,
            "sha256": fingerprint.sha256(path),
        }
        with replacing(entry) as draft:
            draft.write_text(json.dumps(about))
    return json.loads(entry.read_text())

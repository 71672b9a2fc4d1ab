"""Write the record of what a job's results were made from, how, and with which software."""

import json
import logging
import os
import platform
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from tilewise import __version__
from tilewise.runtime import fingerprint
from tilewise.runtime.job import run

log = logging.getLogger("tilewise")


def write_provenance(
    section: str,
    name: str,
    job: dict[str, Any],
    code: str,
    stamps: str,
    checksums: Path,
    record: Path,
) -> None:
    """`stamps` has a short hash of each input's stamp as the run found it."""
    inputs = json.loads(checksums.read_text())
    for entry, stamp in zip(inputs, stamps.split(), strict=True):
        path = entry["path"]
        if not os.path.exists(path) or fingerprint.of_text(fingerprint.of_file(path)) != stamp:
            entry |= {"bytes": None, "sha256": None}  # Which bytes were analysed is not known.
            log.warning(f"{path} changed during the run; run again to bring its results up to date")
    packages = {package.name.lower(): package.version for package in [*distributions()][::-1]}
    content = {
        "tilewise": {"version": __version__, "source": code},
        "inputs": inputs,
        "config": {section: {name: job}},
        "python": platform.python_version(),
        "packages": dict(sorted(packages.items())),
    }
    record.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    run(write_provenance)

"""Write the record of what a job's results were made from, how, and with which software."""

import json
import platform
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from tilewise import __version__
from tilewise.runtime.job import run


def write_provenance(
    section: str, name: str, job: dict[str, Any], code: str, checksums: Path, record: Path
) -> None:
    packages = {package.name.lower(): package.version for package in [*distributions()][::-1]}
    content = {
        "tilewise": {"version": __version__, "source": code},
        "inputs": json.loads(checksums.read_text()),
        "config": {section: {name: job}},
        "python": platform.python_version(),
        "packages": dict(sorted(packages.items())),
    }
    record.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    run(write_provenance)

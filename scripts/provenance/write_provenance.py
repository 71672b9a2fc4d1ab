"""Write the record of what a job's results were made from, how, and with which software."""

import json
import logging
import platform
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from tilewise import __version__
from tilewise.runtime.job import run
from tilewise.runtime.reads.record import Record
from tilewise.runtime.reads.recording import Watch, changed_meanwhile
from tilewise.runtime.reads.states import State, checksum

log = logging.getLogger("tilewise")


def write_provenance(
    section: str,
    name: str,
    job: dict[str, Any],
    code: str,
    stamps: str,
    watch: Watch,
    checksums: Path,
    record: Path,
) -> None:
    """`stamps` has each input's stamp as the run found it."""
    states = {path: State(*state) for path, state in json.loads(checksums.read_text()).items()}
    for path, stamp in zip(states, stamps.split(), strict=True):
        if not State(stamp, checksum(path, stamp)).still_holds(path):
            states[path] = State(stamp)
            log.warning(changed_meanwhile(path))
    for file in sorted(Path(watch.records).glob("*.json")) if watch.records else []:
        for path, state in Record.load(file).inputs().items():
            if not state.still_holds(path):
                log.warning(changed_meanwhile(path))
                states[path] = State(state.stamp)
            states.setdefault(path, state)
    inputs = [  # Without a checksum, it is not known which bytes were analysed.
        {
            "path": path,
            "bytes": state.size if state.sha256 else None,
            "sha256": state.sha256 or None,
        }
        for path, state in states.items()
    ]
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

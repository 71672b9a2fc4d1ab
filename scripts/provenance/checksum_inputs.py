"""Take the SHA-256 of a job's inputs, in a step of its own that no new setting repeats."""

import json
from pathlib import Path

from tilewise.runtime.job import run
from tilewise.runtime.reads.states import State, checksum


def checksum_inputs(files: list[Path], checksums: Path) -> None:
    stamps = {path: State.of(path).stamp for path in map(str, files)}
    states = {path: State(stamp, checksum(path, stamp)) for path, stamp in stamps.items()}
    checksums.write_text(json.dumps(states))


if __name__ == "__main__":
    run(checksum_inputs)

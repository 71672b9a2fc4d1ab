"""Take the SHA-256 of a job's inputs, in a step of its own that no new setting repeats."""

import json
from pathlib import Path

from tilewise.io.atomic import replacing
from tilewise.runtime import fingerprint
from tilewise.runtime.job import run


def checksum_inputs(files: list[Path], checksums: Path) -> None:
    known = checksums.parents[2] / "checksums"
    checksums.write_text(json.dumps([_remembered(path, known) for path in files]))


def _remembered(path: Path, known: Path) -> dict[str, object]:
    """Jobs that name the same file read it once. No edit can keep the time of a file's status."""
    stamp = f"{fingerprint.of_file(path)}:{path.stat().st_ctime_ns}"
    entry = known / fingerprint.of_text(f"{path} {stamp}")
    if not entry.exists():
        about = {
            "path": str(path),
            "bytes": path.stat().st_size,
            "sha256": fingerprint.sha256(path),
        }
        with replacing(entry) as temporary:
            temporary.write_text(json.dumps(about))
    return json.loads(entry.read_text())


if __name__ == "__main__":
    run(checksum_inputs)

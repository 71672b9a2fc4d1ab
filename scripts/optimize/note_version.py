"""Give the problem the number of its version, which is new if the problem is."""

import json
from pathlib import Path

from tilewise.optimize.versions import is_still, versions_in
from tilewise.runtime.atomic import replacing
from tilewise.runtime.fingerprint import sha256
from tilewise.runtime.job import run


def note_version(problem: str, files: list[Path], versions: Path, number: Path) -> None:
    """A problem is a new version when its definition, or the content of a file, has changed."""
    files = [f for path in files for f in (sorted(path.glob("[!.]*")) if path.is_dir() else [path])]
    content = {"problem": json.loads(problem), "sha256": {str(f): sha256(f) for f in files}}
    latest = max(versions_in(versions), default=0)
    if not latest or not is_still(versions, latest, content):
        latest += 1
        with replacing(versions / str(latest) / "problem.json") as temporary:
            temporary.write_text(json.dumps(content, indent=2) + "\n")
    number.write_text(f"{latest}\n")


if __name__ == "__main__":
    run(note_version)

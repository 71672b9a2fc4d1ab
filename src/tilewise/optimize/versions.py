"""The versions of a problem, each a numbered folder with its populations and its front.

No rule has these folders as its output, so Snakemake never deletes them.
"""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tilewise.drafts import replacing
from tilewise.fingerprint import sha256


def note_version(problem: str, files: list[Path], versions: Path, number: Path) -> None:
    """A problem is a new version when its definition, or the content of a file, has changed."""
    files = [f for path in files for f in (sorted(path.glob("[!.]*")) if path.is_dir() else [path])]
    content = {"problem": json.loads(problem), "sha256": {str(f): sha256(f) for f in files}}
    latest = max(numbers(versions), default=0)
    if not latest or describe(versions, latest) != content:
        latest += 1
        with replacing(versions / str(latest) / "problem.json") as draft:
            draft.write_text(json.dumps(content, indent=2) + "\n")
    number.write_text(f"{latest}\n")


def describe(versions: Path, version: int) -> dict[str, Any]:
    """The problem's definition, and the checksums of its files."""
    return json.loads((versions / str(version) / "problem.json").read_text())


def changed_since(noted: Path, versions: Path, version: int, files: Iterable[str]) -> str | None:
    """One of `files` that is no longer what it was when the version was `noted`."""
    sums, since = describe(versions, version)["sha256"], noted.stat().st_mtime
    touched = (file for file in files if Path(file).stat().st_ctime >= since)
    return next((f for f in touched if sha256(Path(f)) != sums[os.path.normpath(f)]), None)


def numbers(versions: Path) -> list[int]:
    folders = [path.parent.name for path in versions.glob("*/problem.json")]
    return sorted(int(name) for name in folders if name.isdecimal())


def population_file(versions: Path, version: int, seed: int) -> Path:
    return versions / str(version) / f"population-{seed}.json"


def previous_population(versions: Path, version: int, seed: int) -> tuple[int, dict[str, Any]]:
    """The latest earlier version that this seed finished, or 0, and the columns of its points."""
    for earlier in reversed(range(1, version)):
        if (path := population_file(versions, earlier, seed)).exists():
            return earlier, json.loads(path.read_text())
    return 0, {}

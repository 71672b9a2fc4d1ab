"""The versions of a problem, each a numbered folder with its populations and its front.

No rule has these folders as its output, so Snakemake never deletes them.
"""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tilewise.runtime.fingerprint import sha256


def describe(versions: Path, version: int) -> dict[str, Any]:
    """Return the problem's definition, and the checksums of its files."""
    return json.loads((versions / str(version) / "problem.json").read_text())


def changed_since(noted: Path, versions: Path, version: int, files: Iterable[str]) -> str | None:
    """Name one of `files` that is no longer what it was when the version was `noted`."""
    sums, since = describe(versions, version)["sha256"], noted.stat().st_mtime
    touched = (file for file in files if Path(file).stat().st_ctime >= since)
    return next((f for f in touched if sha256(Path(f)) != sums[os.path.normpath(f)]), None)


def versions_in(versions: Path) -> list[int]:
    folders = [path.parent.name for path in versions.glob("*/problem.json")]
    return sorted(int(name) for name in folders if name.isdecimal())


def population_file(versions: Path, version: int, seed: int) -> Path:
    return versions / str(version) / f"population-{seed}.json"


def previous_population(versions: Path, version: int, seed: int) -> tuple[int, dict[str, Any]]:
    """Return the latest earlier version that this seed finished, or 0, and the columns of its
    points.
    """
    for earlier in reversed(range(1, version)):
        if (path := population_file(versions, earlier, seed)).exists():
            return earlier, json.loads(path.read_text())
    return 0, {}

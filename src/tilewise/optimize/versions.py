"""The versions of a problem, each a numbered folder with its populations and its front.

No rule has these folders as its output, so Snakemake never deletes them.
"""

import json
import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tilewise.runtime.atomic import replacing
from tilewise.runtime.fingerprint import sha256
from tilewise.runtime.reads.record import Record


def describe(versions: Path, version: int) -> dict[str, Any]:
    """Return the problem's definition, and the checksums of its files."""
    return json.loads((versions / str(version) / "problem.json").read_text())


def is_still(versions: Path, version: int, now: dict[str, Any]) -> bool:
    """Tell whether a version is the problem that `now` describes, with all that it read unchanged.

    A version of format 1 has no records, and lists more files than the config names.
    """
    then = describe(versions, version)
    records = map(Record.load, (versions / str(version)).glob("reads-*.json"))
    others = {Path(f): then["sha256"][f] for f in then["sha256"].keys() - now["sha256"].keys()}
    return (
        then["problem"] == now["problem"]
        and now["sha256"].items() <= then["sha256"].items()
        and all(path.is_file() and sha256(path) == others[path] for path in others)
        and not any(record.crowded or any(record.changes()) for record in records)
    )


def keep_reads(versions: Path, version: int, seed: int, record: Record) -> None:
    """A version of format 1 may have been made from other contents of files that it does not list.
    Its results are then copied to `earlier`, before they are replaced."""
    folder, listed = versions / str(version), describe(versions, version)["sha256"]
    if record.inputs().keys() - listed.keys() and not any(folder.glob("reads-*.json")):
        for path in filter(Path.is_file, [folder / "front.tsv", folder / "evaluations.parquet"]):
            with replacing(folder / "earlier" / path.name) as temporary:
                shutil.copyfile(path, temporary)
    with replacing(folder / f"reads-{seed}.json") as temporary:
        temporary.write_text(record.by_content().as_json())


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

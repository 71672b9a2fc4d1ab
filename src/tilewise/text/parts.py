"""How many jobs read a file. The Snakefile imports this module, so it imports nothing heavy."""

from math import ceil
from pathlib import Path

_PART_BYTES = 1 << 30  # A second of parsing: less is not worth a job.


def count_parts(setting: int | str, path: Path | str) -> int:
    """Only plain text can be entered midway. Every other form has a zero among its first bytes."""
    with open(path, "rb") as file:
        if b"\0" in file.read(1 << 14):
            return 1
    size = Path(path).stat().st_size / _PART_BYTES
    return setting if isinstance(setting, int) else ceil(size) if size > 2 else 1

"""Short texts that change whenever an input or the code does, so that no result goes stale."""

import hashlib
from functools import cache
from pathlib import Path


def of_file(path: str | Path) -> str:
    """Size and time, compared for equality: a replacement with an older time counts too."""
    status = Path(path).stat()
    return f"{status.st_size}:{status.st_mtime_ns}"


@cache
def of_source() -> str:
    """A hash of the package's code, wherever and whenever it was installed."""
    package = Path(__file__).parent
    digest = hashlib.sha256()
    for path in sorted(package.rglob("*.py")):
        if path.relative_to(package).parts[0] != "workflow":  # Only a wheel has this folder.
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]

"""Short texts that change whenever an input or the code does, so that no result goes stale."""

import hashlib
from functools import cache
from pathlib import Path


def of_file(path: str | Path) -> str:
    """Size and time, compared for equality: a replacement with an older time counts too."""
    status = Path(path).stat()
    return f"{status.st_size}:{status.st_mtime_ns}"


def sha256(path: Path) -> str:
    """It reads the whole file, so it is for jobs and not for the Snakefile."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def of_text(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:16]


@cache
def of_source(section: str) -> str:
    """A hash of a section's code and of what the sections share, wherever they are installed."""
    package, digest = Path(__file__).parent, hashlib.sha256()
    folders = "text", "report", section
    scripts = "workflow/scripts/*.py" if (package / "workflow").is_dir() else "../../scripts/*.py"
    for pattern in (
        scripts,
        "*.py",
        *(f"{f}/**/*.{kind}" for f in folders for kind in ("py", "html")),
    ):
        for path in sorted(package.glob(pattern)):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]

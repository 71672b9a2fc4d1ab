"""Short texts that change whenever an input or the code does, so that no result goes stale.

The code of a step is its script, every module of this package that it imports, directly or not, and
the templates beside those that write pages. So an edit remakes the results of the steps that could
run it, and no others.
"""

import hashlib
import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
EXEMPT = {
    # These decide how a job is run and whether it fails early, and never what it computes.
    *(f"tilewise.runtime.{name}" for name in ("fingerprint", "job", "progress")),
    *(f"tilewise.runtime.reads.{name}" for name in ("observer", "recording")),
    "tilewise.tables.read.precheck",
    "tilewise.correlate.measures",  # This is a table, whose rows enter recipes one by one.
}
# A pattern is a hundred times faster than a parser, and a test holds it to the parser's answer.
_IMPORT = re.compile(r"^ *from (tilewise[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_IMPORTS_BY_NAME = 'import_module(f"{__name__}.'


def of_file(path: str | Path) -> str:
    """Return a file's size and time. Any difference counts, so an older replacement does too."""
    status = Path(path).stat()
    return f"{status.st_size}:{status.st_mtime_ns}"


def sha256(path: Path) -> str:
    """Hash a whole file, which is work for a job and not for the Snakefile."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def of_text(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:16]


def of_module(module: str) -> str:
    return of_code(_file_of(module))


@cache
def of_code(path: Path) -> str:
    """Hash a Python file and all that it depends on, wherever those are installed."""
    return of_text("".join(sorted(of_text(_source(file)) for file in dependencies(path))))


def dependencies(path: Path) -> set[Path]:
    """Return a Python file, with the modules and templates that it uses, directly or not."""
    found, pending = set(), [path]
    while pending:
        if (file := pending.pop()) not in found:
            found.add(file)
            pending += _used_by(file) if file.suffix == ".py" else []
    return found


@cache
def _used_by(path: Path) -> list[Path]:
    if path == _file_of("tilewise"):  # Steps take only the version from it.
        return []
    source, modules = _source(path), []
    for parent, names in _IMPORT.findall(source):
        for name in re.findall(r"\w+", re.sub(r"#.*| as \w+", "", names)):
            modules.append(f"{parent}.{name}" if _is_module(parent, name) else parent)
    files = [_file_of(module) for module in {*modules} - EXEMPT]
    files += path.parent.glob("*.py") if _IMPORTS_BY_NAME in source else []
    return files + ([*path.parent.glob("*.html")] if "write_page(" in source else [])


def _is_module(parent: str, name: str) -> bool:
    """Go by the folder's listing, since a file system may take the class Tree for tree.py."""
    file = _file_of(parent)
    return file.stem == "__init__" and any(path.stem == name for path in file.parent.iterdir())


@cache
def _file_of(module: str) -> Path:
    path = _PACKAGE.joinpath(*module.split(".")[1:])
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@cache
def _source(path: Path) -> str:
    return path.read_text("utf-8")

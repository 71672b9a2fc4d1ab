"""Which files can be a user's data or code, as against the system's, Python's and tilewise's."""

import os
import re
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import suppress

_SYSTEM = re.compile(
    r"/(dev(?!/shm/)|proc|sys|run(?!/media/)|(private/)?etc|s?bin|lib\w*|usr(?!/local/)|System)/"
)
_INSTALLED = re.compile(r".*/(site|dist)-packages(?=/|$)")
_PACKAGE = os.path.abspath(os.path.join(__file__, "../../..")) + os.sep
_STANDARD = tuple({os.path.dirname(os.__file__) + os.sep, sysconfig.get_path("stdlib") + os.sep})
_BOOKKEEPING = re.compile(
    r"/(\.snakemake|results/(cache|checkpoints)|[^/]+\.(dist|egg)-info|__pycache__|\.cache/matplotlib)"
    r"(/|$)"
)

# A program is not taken to read these unless it names them: documents, logs and editors' leavings.
_UNREAD = re.compile(
    r"\.(?!env|R(profile|environ)$|.*rc$).*|#.*#|.*~|~\$.*|nohup\.out|slurm-\d+\.out|.*\.[oe]\d+"
    r"|.*\.(md|ipynb|pdf|docx|pptx|log|pyc)"
)
_PICTURE = re.compile(r"((fig(ure)?|plot|report)s?/.*)?[^/]*\.(png|jpe?g|svg|eps|html)")
_UNVISITED = re.compile(r"\..*|__pycache__|node_modules|.*\.egg-info")


def installation(path: str) -> str:
    """Return the folder of installed packages that a path is in, if any."""
    return match[0] if (match := _INSTALLED.match(path)) else ""


def is_standard(path: str) -> bool:
    """Tell whether a file is of Python's standard library or of tilewise."""
    return path.startswith(_PACKAGE) or (path.startswith(_STANDARD) and not installation(path))


def counts(path: str, home: str) -> bool:
    """Tell whether reading a file can make a result depend on it. `home` is the working folder.

    The system's files are left out since they differ between the nodes of a cluster.
    """
    is_system = _SYSTEM.match(f"{path}/") and not is_within(path, home) and not installation(path)
    return not (is_system or is_standard(f"{path}/") or _BOOKKEEPING.search(path))


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(os.path.join(folder, ""))


def shortened(path: str, home: str) -> str:
    """Make a path in the working folder relative to it."""
    return os.path.relpath(path, home) if is_within(path, home) else path


def is_common(folder: str) -> bool:
    """Tell whether a folder is everyone's or everything's, and so never the same twice."""
    common = os.path.expanduser("~"), tempfile.gettempdir(), "/tmp", "/var/tmp", "/dev/shm"
    return any(is_within(other, folder) for other in common)


def is_machinery(folder: str) -> bool:
    """Tell whether a folder is a Python environment, tilewise itself, or its results or logs."""
    parent, name = os.path.split(os.path.abspath(folder))
    if name in ("results", "logs") and os.path.isdir(os.path.join(parent, ".snakemake")):
        return True
    marks = (os.path.join(folder, mark) for mark in ("pyvenv.cfg", "conda-meta"))
    return name == ".git" or f"{parent}/{name}/" == _PACKAGE or any(map(os.path.exists, marks))


def files_below(top: str) -> Iterator[str]:
    """Yield the files that a program is taken to read in a folder. Links are followed once."""
    pending, visited = [top], set[tuple[int, int]]()
    while pending:
        entries = []
        with suppress(OSError):  # What cannot be listed cannot be read.
            status = os.stat(folder := pending.pop())
            if (status.st_dev, status.st_ino) not in visited:
                visited.add((status.st_dev, status.st_ino))
                entries = sorted(os.listdir(folder))
        for name in entries:
            if os.path.isdir(path := os.path.normpath(os.path.join(folder, name))):
                pending += [] if _UNVISITED.fullmatch(name) or is_machinery(path) else [path]
            elif not _UNREAD.fullmatch(name):
                yield path


def is_picture(path: str) -> bool:
    """Tell whether a path in the working folder is where a figure or a page would be saved."""
    return bool(_PICTURE.fullmatch(path))


def is_scratch(path: str) -> bool:
    """Tell whether a `shortened` path is among the temporary files."""
    return is_within(path, tempfile.gettempdir())

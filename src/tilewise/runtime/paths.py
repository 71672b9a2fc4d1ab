"""The check that a path which the user gave leads to a file."""

import glob
import os
from pathlib import Path

from tilewise.runtime.errors import InputError, nearest


def existing_file(name: str | os.PathLike[str], place: str) -> str:
    """Return the path with `~` expanded. `place` says where the user gave it."""
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"{place}: found a {type(name).__name__}; give the path of a file")
    path = Path(os.path.expanduser(name := os.fspath(name)))
    if not path.is_file():
        match = nearest(path.name, os.listdir(path.parent) if path.parent.is_dir() else [])
        remedy = f"paths are relative to {Path.cwd()}"
        if path.is_dir():
            remedy = "that is a folder, so name the files in it"
        elif match and (path.parent / match).is_file():
            remedy = f"did you mean {str(path.parent / match)!r}?"
        raise InputError(f"{place}: there is no file {name!r}; {remedy}")
    return str(path)


def existing_files(name: str | os.PathLike[str], place: str) -> str:
    """Do as `existing_file` does, for what may also be a folder or a pattern."""
    if isinstance(name, str | os.PathLike):
        path = os.path.expanduser(name)
        if os.path.isdir(path) or (not os.path.isfile(path) and glob.glob(path, recursive=True)):
            return str(Path(path))
    return existing_file(name, place)


def workflow_input(name: str, place: str) -> str:
    """Do as `existing_file` does, for a file that Snakemake is to be told of."""
    path = existing_file(name, place)
    if "{" in path or "}" in path:  # Snakemake would take them for a wildcard.
        raise InputError(f"{place}: a path cannot hold braces; rename or link {name!r}")
    return path

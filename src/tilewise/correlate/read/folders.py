"""The files of an input that is a folder or a pattern, and their samples' names.

The Snakefile imports this module, so it stays light.
"""

import glob
import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from tilewise.correlate.read.formats import OTHER_FILES, OTHER_FOLDERS, SAMPLE_FORMATS
from tilewise.runtime.errors import InputError

_MOST_FILES, _MOST_DEPTH = 100_000, 3


def list_files(name: str | Path) -> list[str]:
    """Return the files that an input stands for, in the order of their names."""
    return divide_files(name)[0]


def divide_files(name: str | Path) -> tuple[list[str], list[str]]:
    """Return an input's files, and the others that lie among them. In a folder that has a known
    program's files, only those are the samples'."""
    if os.path.isfile(name := str(name)):
        return [name], []
    is_folder = os.path.isdir(name)
    matches = [name] if is_folder else glob.glob(name, recursive=True)
    listed = [path for path in matches if os.path.isfile(path)]
    found = []
    for path in (path for folder in matches for path in _walk(folder, _MOST_DEPTH)):
        found.append(path)
        if len(found) > _MOST_FILES:
            raise InputError(
                f"{name}: it holds over {_MOST_FILES:,} files; give a narrower pattern"
            )
    everything = sorted({*listed, *found}, key=naturally)
    files = [path for path in everything if not OTHER_FILES.fullmatch(os.path.basename(path))]
    files = _of_one_program(files) if found else files
    if not files:
        raise InputError(f"{name}: it holds no file of a sample; name the files by a pattern")
    return files, sorted({*everything} - {*files}, key=naturally)


def is_one_samples(file: str) -> bool:
    return any(fnmatch(os.path.basename(file), known.file) for known in SAMPLE_FORMATS)


def _of_one_program(files: list[str]) -> list[str]:
    """Choose the known kind of file that most samples have, and any such that has been renamed."""
    kinds = ([f for f in files if fnmatch(os.path.basename(f), k.file)] for k in SAMPLE_FORMATS)
    if not (own := max(kinds, key=len)):
        return files
    ending, chosen = os.path.splitext(own[0])[1], {*own}
    if ending not in (".tsv", ".txt", ".gz"):
        chosen |= {file for file in files if file.endswith(ending) and not is_one_samples(file)}
    return [file for file in files if file in chosen]


def name_samples(files: list[str]) -> list[str]:
    """Name each sample by its file, less the ending that all share, or else by its folder."""
    if len(files) == 1:
        return files
    parts = [Path(file).parts for file in files]
    names = [re.sub(r"\.(gz|bz2|xz|zst)$", "", own[-1]) for own in parts]
    if len(set(names)) < len(names):
        varies = [len({*column}) > 1 for column in zip(*parts, strict=False)]
        if len({*map(len, parts)}) > 1:
            paths = [Path(file).relative_to(os.path.commonpath(files)) for file in files]
            return [str(path.parent) if path.parent.name else path.stem for path in paths]
        if not varies[-1] or len(set(names)) == 1:
            return [
                "/".join(p for p, v in zip(own[:-1], varies, strict=False) if v) for own in parts
            ]
        names = [os.path.relpath(file, os.path.commonpath(files)) for file in files]
    shared = os.path.commonprefix([name[::-1] for name in names])[::-1]
    ending = re.search(r"[._-]?ReadsPerGene.*|([_-](counts?|htseq|quant|abundance))*\.\D.*", shared)
    stems = [
        name.removesuffix(ending[0]) if ending else os.path.splitext(name)[0] for name in names
    ]
    return stems if all(stems) and len(set(stems)) == len(stems) else names


def naturally(text: str) -> tuple[str, str]:
    """Return a key that sorts batch 2 before batch 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.casefold()), text


def _walk(folder: str, depth: int) -> Iterator[str]:
    if not os.path.isdir(folder):
        return
    for entry in os.scandir(folder):
        if entry.name.startswith(".") or entry.name in OTHER_FOLDERS:
            continue
        if not entry.is_dir():
            yield os.path.normpath(entry.path)
        elif depth > 1:
            yield from _walk(entry.path, depth - 1)

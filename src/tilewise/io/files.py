"""Opening and decoding the files that users give."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import cast

from xopen import xopen

from tilewise.runtime.errors import InputError, is_full_disk

_MOST_EXPANSION, _ALWAYS_READ = 200, 1 << 25


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Report a library's failure to read a file as a fault of the file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each decompressor and format has errors of its own.
        if is_full_disk(error):
            raise
        reason = " ".join(str(error).split())
        raise InputError(
            f"{path}: cannot be read ({reason}); if it is cut short or damaged, copy it again"
        ) from error


@contextmanager
def open_bytes(path: Path) -> Iterator[BufferedReader]:
    """Open a file, decompressed if need be."""
    with blaming(path), xopen(path, "rb", threads=0) as file:
        yield cast(BufferedReader, file)


def decode(raw: bytes) -> str:
    """Decode text in UTF-8 or in Windows' Western encoding, as editors and spreadsheets save it."""
    if raw.isascii():  # This spares most jobs the import.
        return raw.decode()
    from ftfy import guess_bytes

    return guess_bytes(raw)[0]


def read_whole(path: Path) -> bytes:
    """Read a file that is parsed in memory, unless it is packed far tighter than real data."""
    most = max(_MOST_EXPANSION * path.stat().st_size, _ALWAYS_READ)
    with open_bytes(path) as file:
        if len(content := file.read(_ALWAYS_READ)) < _ALWAYS_READ:
            return content
        size = len(content)
        while size <= most and (content := file.read(1 << 22)):  # It is measured before it is held.
            size += len(content)
    if size > most:
        raise InputError(
            f"{path}: it expands to over {_MOST_EXPANSION} times its size, so it is mostly "
            "repeats; check it and, if it is sound, give it decompressed"
        )
    with open_bytes(path) as file:
        return file.read()

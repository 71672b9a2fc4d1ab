"""Opening the files that users give."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import cast

from xopen import xopen

from tilewise.errors import InputError


@contextmanager
def open_bytes(path: Path) -> Iterator[BufferedReader]:
    """Open a file, decompressed if need be. A fault in reading it is blamed on the file."""
    try:
        with xopen(path, "rb", threads=0) as file:
            yield cast(BufferedReader, file)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each decompressor has errors of its own.
        raise InputError(
            f"{path}: cannot be read ({error}); if it is cut short or damaged, copy it again"
        ) from error

"""The bytes of a text file, in runs of whole lines that can be parsed apart from each other."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedReader, FileIO
from pathlib import Path

import numpy as np
from xopen import xopen

from tilewise.errors import InputError
from tilewise.text.files import blaming, open_bytes

CHUNK_BYTES = 1 << 21
MAX_LINE_BYTES = 1 << 30


@dataclass(frozen=True)
class ByteRange:
    """Lines of an uncompressed file, left for whichever thread parses them to read."""

    path: Path
    start: int
    stop: int

    def __len__(self) -> int:
        return self.stop - self.start


Chunk = ByteRange | bytes


def size_in_advance(path: Path) -> int | None:
    """The bytes of text in a file; None if it is compressed, so that only reading can tell."""
    with open_bytes(path) as file:
        return path.stat().st_size if isinstance(getattr(file, "raw", None), FileIO) else None


def next_line(path: Path, at: int, newline: bytes) -> int:
    """Where the first line from byte `at` on starts, in an uncompressed file."""
    with open_bytes(path) as file:
        file.seek(at - 1)
        rest_of_line(file, newline, path)
        return file.tell()


def read_chunks(path: Path, start: int, stop: int | None, newline: bytes) -> Iterator[Chunk]:
    """Without a `stop`, to the end of a compressed file."""
    with open_bytes(path) as file:
        if stop is None:
            file.read(start)
            while chunk := file.read(CHUNK_BYTES):
                yield chunk + rest_of_line(file, newline, path)
            return
        while start < stop:
            file.seek(min(start + CHUNK_BYTES, stop) - 1)
            rest_of_line(file, newline, path)
            yield ByteRange(path, start, start := file.tell())


def rest_of_line(file: BufferedReader, newline: bytes, path: Path) -> bytes:
    if newline == b"\n":
        line = file.readline(MAX_LINE_BYTES)
    else:
        pieces = bytearray()
        while len(pieces) < MAX_LINE_BYTES and pieces[-1:] != newline and (ahead := file.peek(1)):
            pieces += file.read(ahead.find(newline) + 1 or len(ahead))
        line = bytes(pieces)
    if len(line) >= MAX_LINE_BYTES:
        raise InputError(f"{path}: a line is longer than 1 GB; save the table transposed")
    return line


def load(chunk: Chunk, padding: int) -> np.ndarray:
    """The chunk's bytes, followed by `padding` zeros."""
    text = np.empty(len(chunk) + padding, np.uint8)
    text[len(chunk) :] = 0
    if isinstance(chunk, bytes):
        text[: len(chunk)] = np.frombuffer(chunk, np.uint8)
        return text
    with chunk.path.open("rb") as file:
        file.seek(chunk.start)
        if file.readinto(text[: len(chunk)].data) < len(chunk):
            raise InputError(f"{chunk.path}: changed while it was being read; run again")
    return text


def estimate_lines(path: Path, newline: bytes, probes: int = 32, size: int = 1 << 18) -> int:
    """The lines in a file, judged from evenly spread pieces of it, or from its start if it is
    compressed."""
    total = path.stat().st_size
    if size_in_advance(path) is None:
        with path.open("rb") as packed, blaming(path), xopen(packed, "rb", threads=0) as file:
            return total * file.read(probes * size).count(newline) // packed.tell()
    with path.open("rb") as file:
        starts = range(0, total, max(total // probes, size))
        pieces = [os.pread(file.fileno(), size, start) for start in starts]
    # Where a piece holds few lines, the two that it cuts would blur the count.
    whole = [piece[piece.find(newline) + 1 : piece.rfind(newline) + 1] for piece in pieces]
    pieces = whole if any(whole) else pieces
    return total * sum(piece.count(newline) for piece in pieces) // sum(map(len, pieces))

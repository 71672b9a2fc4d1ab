"""The bytes of a text file, in runs of whole lines that can be parsed apart from each other."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BufferedReader, FileIO
from pathlib import Path

import numpy as np
from xopen import xopen

from tilewise.io.files import blaming, open_bytes
from tilewise.runtime.errors import InputError

BYTES_AT_A_TIME = 1 << 21
MAX_LINE_BYTES = 250_000_000  # Room for ten million values


@dataclass(frozen=True)
class ByteRange:
    """These lines of an uncompressed file are left for the thread that parses them to read."""

    path: Path
    start: int
    stop: int

    def __len__(self) -> int:
        return self.stop - self.start


Lines = ByteRange | bytes


def size_in_advance(path: Path) -> int | None:
    """Return the bytes of text in a file, or None if it is compressed and only reading can tell."""
    with open_bytes(path) as file:
        return path.stat().st_size if isinstance(getattr(file, "raw", None), FileIO) else None


def next_line(path: Path, at: int, newline: bytes) -> int:
    """Return where the first line from byte `at` on starts, in an uncompressed file."""
    with open_bytes(path) as file:
        file.seek(at - 1)
        rest_of_line(file, newline, path)
        return file.tell()


def read_lines(path: Path, start: int, stop: int | None, newline: bytes) -> Iterator[Lines]:
    """Yield runs of whole lines. Without a `stop`, they go to the end of a compressed file."""
    with open_bytes(path) as file:
        if stop is None:
            file.read(start)
            while lines := file.read(BYTES_AT_A_TIME):
                yield lines + rest_of_line(file, newline, path)
            return
        while start < stop:
            file.seek(min(start + BYTES_AT_A_TIME, stop) - 1)
            rest_of_line(file, newline, path)
            yield ByteRange(path, start, start := file.tell())


def rest_of_line(file: BufferedReader, newline: bytes, path: Path) -> bytes:
    if newline == b"\n":
        line = file.readline(MAX_LINE_BYTES)
    else:
        read = bytearray()
        while len(read) < MAX_LINE_BYTES and read[-1:] != newline and (ahead := file.peek(1)):
            read += file.read(ahead.find(newline) + 1 or len(ahead))
        line = bytes(read)
    _check_length(len(line), path)
    return line


def copy_text(chunks: Iterable[bytes], path: Path, copy: Path) -> None:
    """Write a file's text as it is unpacked or decoded, and stop at a line that is too long."""
    with copy.open("wb") as file:
        length = 0
        for chunk in chunks:
            end = max(last := chunk.rfind(b"\n"), chunk.rfind(b"\r", last + 1))
            _check_length(length := len(chunk) + (length if end < 0 else -end - 1), path)
            file.write(chunk)


def _check_length(length: int, path: Path) -> None:
    if length >= MAX_LINE_BYTES:
        raise InputError(
            f"{path}: a line is longer than {MAX_LINE_BYTES // 10**6} MB; check that it is a "
            "table, or save it transposed"
        )


def load_into(text: np.ndarray, lines: Lines) -> None:
    """Fill `text` with the bytes of the lines, and then with zeros."""
    text[len(lines) :] = 0
    if isinstance(lines, bytes):
        text[: len(lines)] = np.frombuffer(lines, np.uint8)
        return
    with lines.path.open("rb") as file:
        file.seek(lines.start)
        if file.readinto(text[: len(lines)].data) < len(lines):
            raise InputError(f"{lines.path}: changed while it was being read; run again")


def to_bytes(lines: Lines) -> bytes:
    load_into(text := np.empty(len(lines), np.uint8), lines)
    return text.tobytes()


def estimate_lines(path: Path, newline: bytes, probes: int = 32, size: int = 1 << 18) -> int:
    """Estimate a file's lines from evenly spread probes, or from its start if it is compressed."""
    total = path.stat().st_size
    if size_in_advance(path) is None:
        with path.open("rb") as packed, blaming(path), xopen(packed, "rb", threads=0) as file:
            return total * file.read(probes * size).count(newline) // packed.tell()
    with path.open("rb") as file:
        starts = range(0, total, max(total // probes, size))
        probed = [os.pread(file.fileno(), size, start) for start in starts]
    # Where a probe holds few lines, the two that it cuts would blur the count.
    whole = [probe[probe.find(newline) + 1 : probe.rfind(newline) + 1] for probe in probed]
    probed = whole if any(whole) else probed
    return total * sum(probe.count(newline) for probe in probed) // sum(map(len, probed))

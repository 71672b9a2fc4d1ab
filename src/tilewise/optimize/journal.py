"""The checkpoint: every evaluation, appended to a file as soon as it is known.

Each entry carries its length and checksum, so one that a kill or a full disk has torn is dropped.
"""

import marshal
import os
import struct
import time
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from tilewise.optimize.engines.tasks import Outcome
from tilewise.runtime.locks import lock

_HEADER = struct.Struct("<II")
_SYNC_SECONDS = 5
# What ends a run, such as a full disk or a cluster's signal, can fail its last evaluations too.
DOUBTFUL_SECONDS = 5


class Journal:
    def __init__(self, file: BinaryIO) -> None:
        """`file` is open for reading and appending, without a buffer."""
        lock(file)  # A killed run's job may still be on its way out.
        self.file, self.sitting, self.synced = file, time.time(), time.time()
        self.known: dict[int, tuple[np.ndarray, Outcome]] = {}
        entries = [*self._read()]
        ends = {sitting: written for sitting, written, _, _ in entries}
        for sitting, written, points, outcomes in entries:
            if not points:  # From `withdraw`
                self.known = {n: entry for n, entry in self.known.items() if n < outcomes}
                continue
            rows = np.frombuffer(points).reshape(len(outcomes), -1)
            for point, outcome in zip(rows, map(Outcome._make, outcomes), strict=True):
                if not (outcome.failure and ends[sitting] - written < DOUBTFUL_SECONDS):
                    self.known[outcome.number] = point, outcome

    def recall(self, number: int, point: np.ndarray) -> Outcome | None:
        """Return the outcome if this evaluation is on record, in which case `point` is set to its
        own.

        Another processor may round the algorithm's steps differently, and must not drift away.
        """
        if number not in self.known:
            return None
        recorded, outcome = self.known.pop(number)
        if not (abs(point - recorded) <= 1e-11 * abs(recorded).max()).all():
            return None
        point[:] = recorded
        return outcome

    def record(self, points: np.ndarray, outcomes: list[Outcome]) -> None:
        self._append(points.tobytes(), [*map(tuple, outcomes)])

    def withdraw(self, first: int) -> None:
        """A resumed run makes the evaluations from this number on again."""
        self._append(b"", first)

    def _append(self, points: bytes, content: Any) -> None:
        now = time.time()
        entry = marshal.dumps((self.sitting, now, points, content))
        rest = _HEADER.pack(len(entry), zlib.crc32(entry)) + entry
        while rest:
            rest = rest[self.file.write(rest) :]
        if now - self.synced > _SYNC_SECONDS:
            os.fsync(self.file)
            self.synced = now

    def clear(self) -> None:
        self.file.truncate(0)
        self.known.clear()

    def _read(self) -> Iterator[Any]:
        self.file.seek(0)
        content, start = self.file.read(), 0
        while start + _HEADER.size <= len(content):
            length, checksum = _HEADER.unpack_from(content, start)
            entry = content[start + _HEADER.size : start + _HEADER.size + length]
            if not entry or zlib.crc32(entry) != checksum:
                break
            yield marshal.loads(entry)
            start += _HEADER.size + length
        self.file.truncate(start)

"""The state of a file: a stamp that is quick to take and that no edit keeps, and its checksum."""

import os
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple, Self

from tilewise.runtime import fingerprint
from tilewise.runtime.atomic import replacing
from tilewise.runtime.reads import places

STORE = Path(".snakemake/tilewise")
ABSENT, NO_FILE = "", "no file"  # The stamps of nothing, and of a folder or a pipe
SMALL_BYTES = 1 << 20  # Such a file is hashed in a millisecond.


class State(NamedTuple):
    stamp: str  # The size, the times of the content and of the status, and the inode
    sha256: str = ""

    @classmethod
    def of(cls, path: str, hashed_up_to: int = -1) -> Self:
        """Take the stamp, and the checksum if the file has at most this many bytes."""
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            return cls(ABSENT)
        if not S_ISREG(status.st_mode):
            return cls(NO_FILE)
        stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"
        if status.st_size <= hashed_up_to:
            with suppress(OSError):
                return cls(stamp, fingerprint.sha256(Path(path)))
        return cls(stamp)

    @property
    def is_file(self) -> bool:
        return self.stamp not in (ABSENT, NO_FILE)

    @property
    def size(self) -> int:
        return int(self.stamp.partition(":")[0]) if self.is_file else 0

    @property
    def times(self) -> list[int]:
        return [*map(int, self.stamp.split(":")[1:3])]

    def still_holds(self, path: str) -> bool:
        """Tell whether the file is as it was. With a checksum, it may have been saved again."""
        now = State.of(path)
        if places.installation(path) and now.stamp.split(":")[:2] == self.stamp.split(":")[:2]:
            return True  # Each node of a cluster may have its own copy.
        if now.stamp == self.stamp or not (self.sha256 and now.is_file and now.size == self.size):
            return now.stamp == self.stamp
        now = State.of(path, SMALL_BYTES)
        return (now.sha256 or checksum(path, now.stamp)) == self.sha256


def checksum(path: str, stamp: str) -> str:
    """Return the SHA-256 that a file had with this stamp, or nothing if it is too late to know.

    It is remembered, so that all jobs and runs together read the file once.
    """
    entry = STORE / "checksums" / fingerprint.of_text(f"{path} {stamp}")
    if entry.exists():
        return entry.read_text()
    if State.of(path).stamp != stamp or not os.access(path, os.R_OK):
        return ""
    found = fingerprint.sha256(Path(path))
    if State.of(path).stamp != stamp:
        return ""
    with replacing(entry) as temporary:
        temporary.write_text(found)
    return found

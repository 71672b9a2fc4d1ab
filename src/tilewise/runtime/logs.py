"""A job's log. The job writes it, and the command reads from it what the user should hear.

A message for the user runs from the mark of its level to the end of the line. The rest of a log,
such as a traceback or what the user's own code prints, has no mark, and may leave a line open.
"""

import logging
import os
import sys
from pathlib import Path
from typing import NamedTuple

from tilewise.runtime.errors import PREFIX
from tilewise.runtime.progress import PROGRESS

# The command sets this variable where it has the terminal to itself.
QUIET_VARIABLE = "TILEWISE_QUIET_JOBS"

MARKS = {
    PROGRESS: "tilewise progress: ",
    logging.INFO: "tilewise note: ",
    logging.WARNING: "tilewise warning: ",
    logging.ERROR: PREFIX,
}


class Message(NamedTuple):
    level: int
    text: str

    def __str__(self) -> str:
        return MARKS.get(self.level, "") + self.text


class _Marked(logging.Formatter):
    def __init__(self, job_name: str = "") -> None:
        self.label = job_name and f"[{job_name}] "

    def format(self, record: logging.LogRecord) -> str:
        label = self.label if record.levelno < logging.ERROR else ""
        return f"{label}{Message(record.levelno, record.getMessage())}"


def open_log(path: Path) -> None:
    """Send this process's messages to a log, and to the terminal unless that is the command's."""
    path.write_bytes(b"")
    file = logging.FileHandler(path, "a", encoding="utf-8", errors="backslashreplace")
    file.setFormatter(_Marked())
    log = logging.getLogger("tilewise")
    log.addHandler(file)
    log.setLevel(logging.DEBUG)
    log.propagate = False  # The user's code may set up logging of its own.
    logging.raiseExceptions = False  # On a full disk the log fails too, and the one line is enough.
    if os.environ.pop(QUIET_VARIABLE, None):
        assert file.stream
        for stream in sys.stdout, sys.stderr:
            os.dup2(file.stream.fileno(), stream.fileno())
        return
    terminal = logging.StreamHandler()
    terminal.setLevel(PROGRESS)
    terminal.setFormatter(_Marked("/".join(path.with_suffix("").parts[2:])))  # logs/SECTION/...
    log.addHandler(terminal)


def read_messages(path: Path, start: int = 0) -> tuple[list[Message], int]:
    """Return the messages in a log's whole lines from byte `start` on, and where those end."""
    try:
        with path.open("rb") as file:
            file.seek(start)
            content = file.read()
    except FileNotFoundError:
        return [], start
    content = content[: content.rfind(b"\n") + 1]
    messages = [
        Message(level, line.partition(mark)[2])
        for line in content.decode(errors="replace").splitlines()
        for level, mark in MARKS.items()
        if mark in line
    ]
    return messages, start + len(content)

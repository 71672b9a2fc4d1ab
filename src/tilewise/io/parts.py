"""The byte ranges of a table's data, which jobs read apart from each other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from tilewise.io.files import open_bytes
from tilewise.io.lines import Lines, next_line, read_lines, rest_of_line, to_bytes
from tilewise.io.outline import Outline

_MOST_LINES = 1000  # Of one row
_NUMBER = re.compile(rb"\d\W*[\t;,| ]\W*\d")  # Two, side by side


@dataclass(frozen=True)
class Part:
    """A part's lines are numbered as if it came right below the header.

    To know better takes a pass over all that is before it, and only a message is worth that.
    """

    table: Outline
    start: int
    stop: int | None  # None in a compressed file, which only reading can measure

    @classmethod
    def of(cls, table: Outline, part: int = 0, parts: int = 1) -> Self:
        """A compressed file cannot be entered midway, so its first part is all of it."""
        start, stop = table.start, table.stop
        if stop is None:
            return cls(table, start, start if part else None)
        edges = (start + (stop - start) * i // parts for i in (part, part + 1))
        return cls(table, *(min(_next_row(table, at, stop), stop) for at in edges))

    @property
    def size(self) -> int | None:
        return None if self.stop is None else self.stop - self.start

    def lines(self) -> Iterator[Lines]:
        return read_lines(self.table.text, self.start, self.stop, self.table.newline)

    def place(self, line: int) -> str:
        noun = "line" if self.table.separator else "row"
        return f"{self.table.path}, {noun} {line + self._lines_before}"

    @cached_property
    def _lines_before(self) -> int:
        if self.start == self.table.start:
            return 0
        before = Part(self.table, self.table.start, self.start)
        return sum(to_bytes(lines).count(self.table.newline) for lines in before.lines())


def _next_row(table: Outline, at: int, stop: int) -> int:
    """Find a line from `at` on that is a whole row, and so lies within no quoted cell."""
    if at in (table.start, stop):
        return at
    first = next_line(table.text, at, table.newline)
    with open_bytes(table.text) as file:
        at = file.seek(first)
        for _ in range(_MOST_LINES):
            line = rest_of_line(file, table.newline, table.path)
            is_full = line.count(table.separator.encode()) >= len(table.names) - 1
            if not line or (is_full and line.count(b'"') % 2 == 0 and _NUMBER.search(line)):
                return at
            at += len(line)
    return first

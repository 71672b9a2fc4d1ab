"""The byte ranges below a table's header, which jobs read apart from each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from tilewise.io.lines import Lines, load, next_line, read_lines, size_in_advance
from tilewise.io.table import Table


@dataclass(frozen=True)
class Part:
    """A part's lines are numbered as if it came right below the header.

    To know better takes a pass over all that is before it, and only a message is worth that.
    """

    table: Table
    start: int
    stop: int | None  # None in a compressed file, which only reading can measure

    @classmethod
    def of(cls, table: Table, part: int = 0, parts: int = 1) -> Self:
        """A compressed file cannot be entered midway, so its first part is all of it."""
        start, size = table.before_body.stop, size_in_advance(table.text)
        if size is None:
            return cls(table, start, start if part else None)
        edges = (start + (size - start) * i // parts for i in (part, part + 1))
        return cls(table, *(next_line(table.text, at, table.newline) for at in edges))

    @property
    def size(self) -> int | None:
        return None if self.stop is None else self.stop - self.start

    def lines(self) -> Iterator[Lines]:
        return read_lines(self.table.text, self.start, self.stop, self.table.newline)

    def place(self, line: int) -> str:
        return f"{self.table.path}, line {line + self._lines_before}"

    @cached_property
    def _lines_before(self) -> int:
        before = Part(self.table, self.table.before_body.stop, self.start)
        newline = ord(self.table.newline)
        return sum(int((load(lines, 0) == newline).sum()) for lines in before.lines())

"""The bytes below a table's header, whole or as one of several parts that jobs read apart."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from tilewise.text import chunks
from tilewise.text.table import Table


@dataclass(frozen=True)
class Body:
    """Its lines are numbered as if it came right below the header, since to know better takes a
    pass over all that is before it. Only a message is worth that."""

    table: Table
    start: int
    stop: int | None  # None in a compressed file, which only reading can measure

    @classmethod
    def of(cls, table: Table, part: int = 0, parts: int = 1) -> Self:
        """A compressed file cannot be entered midway, so its first part is all of it."""
        start, size = table.before_body.stop, chunks.size_in_advance(table.text)
        if size is None:
            return cls(table, start, start if part else None)
        edges = (start + (size - start) * i // parts for i in (part, part + 1))
        return cls(table, *(chunks.next_line(table.text, at, table.newline) for at in edges))

    @property
    def size(self) -> int | None:
        return None if self.stop is None else self.stop - self.start

    def chunks(self) -> Iterator[chunks.Chunk]:
        return chunks.read_chunks(self.table.text, self.start, self.stop, self.table.newline)

    def place(self, line: int) -> str:
        return f"{self.table.path}, line {line + self._lines_before}"

    @cached_property
    def _lines_before(self) -> int:
        before = Body(self.table, self.table.before_body.stop, self.start)
        newline = ord(self.table.newline)
        return sum(int((chunks.load(chunk, 0) == newline).sum()) for chunk in before.chunks())

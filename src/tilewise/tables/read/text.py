"""Delimited text to blocks, each read apart from the others.

A block is first read on two assumptions: that it starts outside any quote, and that its own values
decide its types. `settle` then checks both against the other blocks.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from math import ceil
from pathlib import Path

import numpy as np

from tilewise.io import scan
from tilewise.io.cells import Buffers, Cells
from tilewise.io.columns import Column, Kinds, to_text, to_typed
from tilewise.io.lines import ByteRange, next_line
from tilewise.io.outline import Outline
from tilewise.io.spelling import are_codes
from tilewise.runtime.errors import InputError
from tilewise.runtime.progress import Progress
from tilewise.runtime.threads import ordered_map
from tilewise.tables.plan import Source
from tilewise.tables.table import BLOCK_CELLS, Block, unknown_column, write_block

_MOST_BYTES = 1 << 26


@dataclass(frozen=True)
class ParsedPart:
    """It has a block, and what was found in reading it."""

    block: Block
    start: int
    stop: int
    scan: scan.Scan
    kinds: list[Kinds]
    examples: list[str]
    left_out: tuple[int, ...] = ()  # Rows, counted within the part


@dataclass(frozen=True)
class Reader:
    source: Source
    outline: Outline
    folder: Path
    _buffers: Buffers = field(default_factory=Buffers)

    @property
    def stop(self) -> int:
        assert self.outline.stop is not None, "a table is decompressed before it is read"
        return self.outline.stop

    @cached_property
    def _codes(self) -> list[int]:
        rows = self.outline.head[:200]
        marked = {i for row in rows[:3] for i, cell in enumerate(row.cells) if len(cell) > 10}
        return [i for i in marked if are_codes([row[i] for row in rows])]

    def borders(self) -> list[int]:
        """Return where blocks roughly start, which depends on neither the parts nor the threads."""
        start, rows = self.outline.start, self.outline.head
        size, cells = self.stop - start, len(rows) * len(self.outline.names)
        bytes_per_cell = (rows[-1].stop - start) / cells if rows else 0
        most = min(max(bytes_per_cell, 2) * BLOCK_CELLS, _MOST_BYTES)
        count = max(
            ceil(size / most), 1 if self.source.blocks == "auto" else int(self.source.blocks)
        )
        return [start + size * i // count for i in range(count + 1)]

    def parsed_parts(self, threads: int, part: int = 0, parts: int = 1) -> Iterator[ParsedPart]:
        borders = self.borders()
        count = len(borders) - 1
        chosen = borders[count * part // parts : count * (part + 1) // parts + 1]
        lines = [self.line_from(at) for at in chosen]
        ranges = [(a, b) for a, b in pairwise(lines) if a < b]
        progress = Progress(f"reading {self.source.path}", lines[-1] - lines[0], "bytes")
        for parsed in ordered_map(lambda span: self.read(*span), ranges, threads):
            progress.advance(parsed.stop - parsed.start)
            yield parsed

    def line_from(self, at: int) -> int:
        table = self.outline
        return at if at == table.start else min(next_line(table.text, at, table.newline), self.stop)

    def read(
        self,
        start: int,
        stop: int,
        left_out: tuple[int, ...] = (),
        texts: Collection[int] = (),
        month_first: Collection[int] = (),
    ) -> ParsedPart:
        """`texts` and `month_first` are the columns that other blocks have shown to be so."""
        modes = np.full(len(self.outline.names), scan.TYPED, np.uint8)
        modes[[*texts, *self._codes]] = scan.TEXT
        modes[[self._index(name) for name in self.source.text_columns]] = scan.VERBATIM
        lines, earlier = ByteRange(self.outline.text, start, stop), dict[int, Column]()
        while True:
            cells = Cells.of(self.outline, lines, stop == self.stop, modes, self._buffers)
            columns = [
                self._column(cells, i, mode, left_out, i in month_first)
                for i, mode in enumerate(modes.tolist())
            ]
            if not (again := {i: c for i, c in enumerate(columns) if c.values is None}):
                break
            modes[[*again]] = scan.TEXT
            earlier |= again
        path = self.folder / f"{start}-{stop}.parquet"
        block = write_block(path, [column.values for column in columns])
        _, kinds, examples = zip(*(earlier.get(i, c) for i, c in enumerate(columns)), strict=True)
        return ParsedPart(block, start, stop, cells.scan, [*kinds], [*examples], left_out)

    def _column(
        self, cells: Cells, field: int, mode: int, left_out: tuple[int, ...], is_month_first: bool
    ) -> Column:
        values, states = (np.delete(a, left_out) if left_out else a for a in cells.column(field))
        if mode != scan.TYPED:
            return to_text(cells, values, states)
        seen = int(cells.seen[field])
        if left_out and (values[states == scan.NUMBER] % 1 == 0).all() and seen & scan.FRACTION:
            seen = seen & ~scan.FRACTION | scan.WHOLE  # Only the mean had a fraction.
        column = to_typed(cells, values, states, seen, self.outline.spelling, is_month_first)
        return column._replace(kinds=column.kinds | {"text"}) if column.values is None else column

    def _index(self, name: str) -> int:
        if name not in (names := self.outline.filled_names):
            raise InputError(f"{self.source.path}, text_columns: {unknown_column(name, names)}")
        return names.index(name)

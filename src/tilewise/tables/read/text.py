"""Delimited text to blocks, each read apart from the others, and then settled in order.

A block is first read on two assumptions: that it starts outside any quote, and that its own values
decide its types. Settling checks both against the other blocks, and reads again the few that were
wrong. So a fault is reported only once its block is known to start where a row does.
"""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from math import ceil
from pathlib import Path

import numpy as np
import pyarrow as pa

from tilewise.io.decimals import PADDING
from tilewise.io.lines import next_line
from tilewise.runtime.errors import InputError, counted, quoted
from tilewise.runtime.progress import Progress
from tilewise.runtime.threads import ordered_map
from tilewise.tables.plan import Source
from tilewise.tables.read import cells
from tilewise.tables.read.dialect import Dialect
from tilewise.tables.read.kinds import TEXT, Kinds, type_of, typed
from tilewise.tables.table import BLOCK_CELLS, Block, Table, unknown_column, write_block

MAX_ROW_BYTES = 1 << 26

_MOST_BYTES = 1 << 26


@dataclass(frozen=True)
class ParsedPart:
    """It has a block, and what was found in reading it."""

    block: Block
    start: int
    stop: int
    scan: cells.Scan
    kinds: list[Kinds]
    examples: list[str]


@dataclass(frozen=True)
class Reader:
    source: Source
    text: Path
    dialect: Dialect
    folder: Path
    _buffers: threading.local = field(default_factory=threading.local)

    def borders(self) -> list[int]:
        """Return where blocks roughly start, which depends on neither the parts nor the threads."""
        start, size = self.dialect.start, self.text.stat().st_size - self.dialect.start
        most = min(max(self.dialect.bytes_per_cell, 2) * BLOCK_CELLS, _MOST_BYTES)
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
        return at if at == self.dialect.start else next_line(self.text, at, self.dialect.newline)

    def read(self, start: int, stop: int, text_columns: Iterable[int] = ()) -> ParsedPart:
        dialect, width = self.dialect, len(self.dialect.names)
        text, size = self._load(start, stop)
        as_text = np.zeros(width, np.uint8)
        as_text[[*text_columns]] = 1
        as_text[[self._index(name) for name in self.source.text_columns]] = 2
        marks = ord(dialect.separator), ord(dialect.decimal), ord(dialect.newline)
        capacity = min(cells.count_bytes(text[:size], marks[2]), size // width) + 1
        values = self._buffer("values", 8 * width * capacity).view(float).reshape(width, capacity)
        kinds: list[Kinds] = [frozenset()] * width
        examples = [""] * width
        while True:
            states, seen = np.zeros((width, capacity), np.uint8), np.zeros(width, np.uint8)
            scan = cells.scan(text, size, *marks, as_text, values, states, seen)
            if scan.consumed < size and not scan.fault:  # Its last row has left its marks.
                size = scan.consumed
                continue
            columns, rows = [], slice(0 if scan.fault else scan.rows)
            for i, flags in enumerate(seen.tolist()):
                arrays = values[i, rows], states[i, rows]
                flags = 0 if scan.fault else flags
                column, found, example = typed(text, *arrays, flags, dialect.decimal, as_text[i])
                columns.append(column)
                kinds[i], examples[i] = kinds[i] | found, examples[i] or example
            if not (again := [i for i, column in enumerate(columns) if column is None]):
                block = write_block(self.folder / f"{start}-{stop}.parquet", columns)
                return ParsedPart(block, start, stop, scan, kinds, examples)
            as_text[again] = 1

    def _index(self, name: str) -> int:
        if name not in (names := self.names()):
            raise InputError(f"{self.source.path}, text_columns: {unknown_column(name, names)}")
        return names.index(name)

    def names(self) -> list[str]:
        given = self.dialect.names
        spare = (f"V{i + 1}" for i in range(len(given)))
        return [a or b + "_" * (b in given) for a, b in zip(given, spare, strict=True)]

    def _buffer(self, name: str, size: int) -> np.ndarray:
        """Each thread keeps its own, since fresh pages cost more than parsing into them."""
        if len(getattr(self._buffers, name, ())) < size:
            setattr(self._buffers, name, np.empty(size + size // 8, np.uint8))
        return getattr(self._buffers, name)[:size]

    def _load(self, start: int, stop: int) -> tuple[np.ndarray, int]:
        size = stop - start
        text = self._buffer("text", size + 1 + PADDING)
        with self.text.open("rb") as file:
            file.seek(start)
            if file.readinto(text[:size].data) < size:
                raise InputError(f"{self.source.path}: changed while it was being read; run again")
        text[size:] = 0
        text[size] = ord(self.dialect.newline)
        return text, size + int(text[size - 1] != text[size])


def settle(reader: Reader, guessed: Iterable[ParsedPart], threads: int) -> tuple[Table, list[str]]:
    """Return the table, and notes on how it was read."""
    parsed_parts, names = [*_in_step(reader, guessed)], reader.names()
    kinds = [
        frozenset().union(*(parsed.kinds[i] for parsed in parsed_parts)) for i in range(len(names))
    ]
    kinds = [TEXT if found == {"word"} else found for found in kinds]
    types = [type_of(found) for found in kinds]
    texts = [i for i, kind in enumerate(types) if kind == pa.string()]

    def final(parsed: ParsedPart) -> Block:
        stale = any(parsed.kinds[i] and "text" not in parsed.kinds[i] for i in texts)
        return (reader.read(parsed.start, parsed.stop, texts) if stale else parsed).block

    notes = [*reader.dialect.notes]
    if blank := sum(parsed.scan.blank_rows for parsed in parsed_parts):
        notes.append(f"skipped {counted(blank, 'blank row')}")
    for i in texts:
        if kinds[i] & {"whole", "fraction"}:
            example = next(
                (parsed.examples[i] for parsed in parsed_parts if parsed.examples[i]), None
            )
            cause = quoted(example) if example else "values that no type of number holds exactly"
            notes.append(f"{quoted(names[i])} is text, since beside numbers it has {cause}")
    # A column with no value at all is most often one of numbers.
    types = [pa.float64() if kind == pa.null() else kind for kind in types]
    kept = [i for i, name in enumerate(reader.dialect.names) if name or kinds[i]]
    blocks = tuple(block for block in ordered_map(final, parsed_parts, threads) if block.rows)
    schema = pa.schema((names[i], types[i]) for i in kept)
    return Table(schema, blocks, tuple(f"c{i}" for i in kept)), notes


def _in_step(reader: Reader, guessed: Iterable[ParsedPart]) -> Iterator[ParsedPart]:
    """Yield each part from where the one before really ended."""
    dialect = reader.dialect
    at, line, stop = dialect.start, dialect.first_line, dialect.start
    for parsed in guessed:
        if parsed.start - at > MAX_ROW_BYTES:
            break
        if parsed.start != at:
            if parsed.block.path.parent == reader.folder:
                parsed.block.path.unlink()
            parsed = reader.read(at, parsed.stop)
        at, line, stop = at + parsed.scan.consumed, line + parsed.scan.lines, parsed.stop
        place = f"{reader.source.path}, line {line}"
        if parsed.scan.fault == cells.STRAY_QUOTE:
            raise InputError(
                f"{place}: text follows a closing quote; close each quote, and double those inside"
            )
        if parsed.scan.fault:
            raise InputError(
                f"{place}: the row has {counted(parsed.scan.fault, 'field')}, but the table has "
                f"{counted(len(dialect.names), 'column')}; give each column one value, "
                f"and put quotes around text that holds {dialect.separator!r}"
            )
        yield parsed
    if at < stop:
        raise InputError(f"{reader.source.path}, line {line}: a quote is not closed; close it")

"""A table: rows in a fixed order, held in parquet blocks or still to come from a query.

A block names its columns by position, since users' names may be anything. It may hold a column in
a narrower type than the table's, such as integers before the first fraction; reading widens it.
"""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import pyarrow as pa
import pyarrow.parquet as pq

from tilewise.runtime.errors import InputError, nearest, quoted, some

BLOCK_CELLS = 1 << 22
BLOCK_BYTES = 1 << 25


class Block(NamedTuple):
    path: Path
    rows: int


@dataclass(frozen=True)
class Table:
    schema: pa.Schema
    blocks: tuple[Block, ...] = ()
    stored: tuple[str, ...] = ()  # What the blocks call each column
    query: str | None = None  # In place of blocks
    groups: tuple[str, ...] = ()
    last_groups: tuple[str, ...] = ()  # For `regroup`
    doubts: tuple[tuple[str, str], ...] = ()  # An input's columns that no step may use, and why

    @classmethod
    def of_blocks(cls, schema: pa.Schema, blocks: Iterable[Block]) -> Self:
        return cls(schema, tuple(block for block in blocks if block.rows), positions(len(schema)))

    @property
    def names(self) -> list[str]:
        return self.schema.names

    @property
    def rows(self) -> int:
        return sum(block.rows for block in self.blocks)

    def kind(self, name: str) -> pa.DataType:
        return self.schema.field(name).type

    def known(self, names: Sequence[str]) -> list[str]:
        """Return the names without repeats, once each is sure to be a column's."""
        for name in names:
            if self.schema.get_field_index(name) < 0:
                raise unknown_column(name, self.names)
        return [*dict.fromkeys(names)]

    def grouped_as(self, other: "Table") -> Self:
        return replace(self, groups=other.groups, last_groups=other.last_groups)

    def part(self, part: int, parts: int) -> Self:
        count = len(self.blocks)
        return replace(
            self, blocks=self.blocks[count * part // parts : count * (part + 1) // parts]
        )

    def read(self, block: Block) -> pa.Table:
        with pq.ParquetFile(block.path, pre_buffer=False, memory_map=True) as file:
            columns = file.read(self.stored, use_threads=False).columns
        widened = [
            column if column.type == kind else column.cast(kind, safe=False)
            for column, kind in zip(columns, self.schema.types, strict=True)
        ]
        return pa.Table.from_arrays(widened, schema=self.schema)

    def save(self, path: Path) -> None:
        path.write_bytes(pickle.dumps(self))


def unknown_column(name: str, names: Sequence[str]) -> InputError:
    match = nearest(name, names)
    remedy = f"did you mean {match!r}?" if match else f"use one of {some([*map(quoted, names)])}"
    return InputError(f"there is no column {quoted(name)}; {remedy}")


def positions(count: int) -> tuple[str, ...]:
    return tuple(f"c{i}" for i in range(count))


def write_block(path: Path, columns: Sequence[pa.Array | pa.ChunkedArray]) -> Block:
    """Numbers are stored as they are in memory, and so are read at about the speed of a copy."""
    fields = [
        pa.field(name, column.type, nullable=column.null_count > 0 or not len(column))
        for name, column in zip(positions(len(columns)), columns, strict=True)
    ]
    pq.write_table(
        pa.Table.from_arrays(columns, schema=pa.schema(fields)),
        path,
        row_group_size=BLOCK_CELLS,
        use_dictionary=False,
        write_statistics=False,
        compression="none",
        write_batch_size=1 << 14,
    )
    return Block(path, len(columns[0]))


def write_blocks(folder: Path, batches: Iterable[pa.Table], schema: pa.Schema) -> Table:
    """Small batches are joined, and large ones cut."""
    folder.mkdir(parents=True, exist_ok=True)
    batches = in_batches(batches, max(BLOCK_CELLS // len(schema), 1), BLOCK_BYTES)
    blocks = [write_block(folder / f"{i}.parquet", rows.columns) for i, rows in enumerate(batches)]
    return Table.of_blocks(schema, blocks)


def in_batches(
    batches: Iterable[pa.Table], rows: int, most_bytes: float = float("inf")
) -> Iterator[pa.Table]:
    """Yield the same rows, `rows` at a time, wherever the batches end. Long text ends a batch
    early.
    """
    held: list[pa.Table] = []
    count = size = 0
    for batch in batches:
        held.append(batch)
        count, size = count + len(batch), size + batch.get_total_buffer_size()
        if count >= rows or size > 2 * most_bytes:
            joined = pa.concat_tables(held)
            whole = count - count % rows or count
            yield from (joined.slice(start, rows) for start in range(0, whole, rows))
            held, count, size = [joined.slice(whole)] if whole < count else [], count - whole, 0
    if count:
        yield pa.concat_tables(held)

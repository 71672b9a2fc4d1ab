"""What steps have at hand while a job runs."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from tilewise.runtime.errors import InputError
from tilewise.tables.errors import QueryError
from tilewise.tables.sql import identifiers
from tilewise.tables.table import Table, write_blocks

if TYPE_CHECKING:
    from tilewise.tables.database import Database

log = logging.getLogger("tilewise")


class Statistic(NamedTuple):
    """A step returns this if its work can be spread over jobs."""

    partial: Callable[[int, int], Any]  # Of a part, and the number of parts
    finish: Callable[[Iterable[Any]], Table]  # Of the partial results, in order


@dataclass
class Run:
    scratch: Path
    inputs: dict[str, Table]  # By their source's key
    threads: int = 1
    folders: list[Path] = field(default_factory=list)  # Those with blocks, beside the scratch
    last_stored: Sequence[str] | None = None
    is_dry: bool = False  # The tables have no rows, and the steps are only being checked.
    notes: list[str] = field(default_factory=list)
    pending: list[str] = field(default_factory=list)  # The steps in the query at hand
    step: str = ""
    serial: Iterator[int] = field(default_factory=count)

    @cached_property
    def database(self) -> "Database":
        from tilewise.tables.database import Database  # A statistic alone needs none.

        return Database(self.scratch, {*self.folders}, self.serial)

    def note(self, text: str) -> None:
        if not self.is_dry:
            self.notes.append(f"{self.step}: {text}")
            log.info(self.notes[-1])

    def select(self, table: Table, names: Sequence[str]) -> Table:
        schema = pa.schema(map(table.schema.field, names))
        if table.query is not None:
            query = f"SELECT {identifiers([*names])} FROM ({table.query})"
            return replace(table, schema=schema, query=query)
        stored = dict(zip(table.names, table.stored, strict=True))
        return replace(table, schema=schema, stored=tuple(stored[name] for name in names))

    def derive(self, table: Table, query: str, names: Sequence[str]) -> Table:
        """Return the table that a query gives, grouped as before."""
        schema = pa.schema(zip(names, self.database.schema(query).types, strict=True))
        self.pending += [] if self.step in self.pending else [self.step]
        return Table(schema, query=query).grouped_as(table)

    def batches(self, table: Table) -> Iterator[pa.Table]:
        """Yield a table's rows, in order."""
        if table.query is None:
            yield from map(table.read, table.blocks)
        elif not self.is_dry:
            steps, self.pending = " or ".join(self.pending), []
            try:
                yield from self.database.batches(table.query, table.schema)
            except InputError as error:
                raise QueryError(f"{steps}: {error}") from None

    def stored(self, table: Table, names: Sequence[str] | None = None) -> Table:
        """Return the table in blocks, with just these columns."""
        self.last_stored = names
        table = self.select(table, [*dict.fromkeys(names)]) if names else table
        if table.query is None:
            return table
        table = self.store(self.batches(table), table.schema).grouped_as(table)
        if len(table.blocks) > 1:  # What comes next needs the memory that the query has left held.
            vars(self).pop("database").connection.close()
            pa.default_memory_pool().release_unused()
        return table

    def store(self, batches: Iterable[pa.Table], schema: pa.Schema) -> Table:
        return write_blocks(self.new_folder(), batches, schema)

    def new_folder(self) -> Path:
        (folder := self.scratch / str(next(self.serial))).mkdir(parents=True)
        return folder

"""DuckDB, set up to be repeatable, to stay within its memory, and to reach only a job's blocks."""

import re
from collections.abc import Iterator
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from tilewise.runtime.errors import InputError
from tilewise.tables.errors import TypeMismatchError, UnknownNameError
from tilewise.tables.sql import identifier, literal, readable
from tilewise.tables.table import Table

_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "threads": 1,  # On more, sums of floats differ from run to run.
    "memory_limit": "400MB",  # Beyond it, sorts, joins and groups go to disk.
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "python_enable_replacements": False,
}
# To DuckDB, NaN is a value, and greater than any other. To dplyr it is missing.
_MAY_GIVE_NAN = {"x": "sqrt ln log2 log10 asin acos", "x, y": 'pow power "^" "**" "/"'}
_BATCH_CELLS = 1 << 19


class Database:
    def __init__(self, scratch: Path, folders: set[Path], serial: Iterator[int]) -> None:
        self.scratch, self.serial = scratch, serial
        self.connection = duckdb.connect(config=_SETTINGS | {"temp_directory": f"{scratch}/spill"})
        allowed = ", ".join(literal(f"{folder.absolute()}/") for folder in {scratch, *folders})
        macros = [
            f"CREATE MACRO {name}({of}) AS CASE WHEN isnan(try_cast(system.main.{name}({of}) AS "
            f"DOUBLE)) THEN NULL ELSE system.main.{name}({of}) END;"
            for of, names in _MAY_GIVE_NAN.items()
            for name in names.split()
        ]
        self.connection.execute(
            f"""{"".join(macros)}
            CREATE MACRO without_nan(x) AS CASE WHEN typeof(x) IN ('DOUBLE', 'FLOAT')
            AND isnan(try_cast(x AS DOUBLE)) THEN NULL ELSE x END;
            SET enable_progress_bar = false; SET TimeZone = 'UTC';
            SET enable_external_file_cache = false; SET allowed_directories = [{allowed}];
            SET enable_external_access = false; SET lock_configuration = true"""
        )
        listed = "SELECT function_name FROM duckdb_functions() WHERE function_type = 'aggregate'"
        self.aggregates = {name for (name,) in self.connection.execute(listed).fetchall()}

    def query_of(self, table: Table) -> str:
        if table.query is not None:
            return table.query
        # DuckDB takes the types from the first file, and casts those of the others.
        first = self.scratch / f"types-{next(self.serial)}.parquet"
        schema = pa.schema(zip(table.stored, table.schema.types, strict=True))
        pq.ParquetWriter(first, schema).close()
        paths = ", ".join(literal(str(p)) for p in [first, *(b.path for b in table.blocks)])
        pairs = zip(table.stored, table.names, strict=True)
        columns = ", ".join(f"{stored} AS {identifier(name)}" for stored, name in pairs)
        return f"SELECT {columns} FROM read_parquet([{paths}], hive_partitioning = false)"

    def types(self, query: str) -> list[str]:
        """Return a query's types as SQL names them, without running it."""
        try:
            return [str(kind) for kind in self.connection.sql(query).types]
        except duckdb.Error as error:
            raise _explained(error) from None

    def schema(self, query: str) -> pa.Schema:
        try:
            return self.connection.sql(f"FROM ({query}) LIMIT 0").to_arrow_table().schema
        except duckdb.Error as error:
            raise _explained(error) from None

    def batches(self, query: str, schema: pa.Schema) -> Iterator[pa.Table]:
        try:
            self.connection.execute("SELECT setseed(0.5)").fetchall()
            rows = max(_BATCH_CELLS // len(schema), 1)
            for batch in self.connection.sql(query).to_arrow_reader(rows):
                yield pa.Table.from_arrays(batch.columns, schema=schema)
        except (duckdb.Error, OSError, pa.ArrowException) as error:
            raise _explained(error) from None


def _explained(error: Exception) -> InputError:
    said = readable(re.split(r"\n\s*(LINE \d|Candidate|Possible|Either add)", str(error))[0])
    kind, _, said = " ".join(said.split()).partition(" Error: ")
    said = said or kind
    if unknown := re.match(r'Referenced (?:column|table) "(.*)" not found', said):
        return UnknownNameError(unknown[1])
    if missing := re.match(r'column ("[^"]*") must appear in the GROUP BY', said):
        return InputError(
            f"{missing[1]} has a value for each row; sum it up, as in avg() or first()"
        )
    if "Out of Memory" in kind:
        return InputError(
            f"{said[:150]}; an aggregate such as list or mode holds all its values in memory, "
            "so take a sample first, or use within_group"
        )
    if kind == "Parser":
        return InputError(
            f"{said}; expressions are SQL, with 'text' in single quotes and "
            '"unusual names" in double quotes'
        )
    is_about_types = kind in ("Binder", "Conversion")
    return (TypeMismatchError if is_about_types else InputError)(said[:400])

"""A small table of text that is wanted whole, such as a sheet of clinical data."""

from pathlib import Path

from tilewise.io.convert import SheetError
from tilewise.io.files import open_bytes
from tilewise.io.outline import Options, Outline, open_table
from tilewise.runtime.errors import InputError

_MAX_BYTES = 50_000_000


def read_records(path: Path) -> Outline:
    """Return a table whose `head` is all its rows. A row may leave out its last cells."""
    with open_bytes(path) as file:
        if len(file.read(_MAX_BYTES + 1)) > _MAX_BYTES:
            raise InputError(
                f"{path}: over {_MAX_BYTES // 10**6} MB; keep only the columns you need"
            )
    try:
        with open_table(path, Options(is_small=True)) as table:
            rows = table.head
    except SheetError as error:  # This kind of file has no settings.
        raise InputError(f"{error.fault}; save the table in a file of its own") from None
    for row in rows:
        if row.filled > len(table.names) and not row.is_comment:
            raise InputError(
                f"{path}, line {row.line}: {row.filled} fields, but the header on line "
                f"{table.header_line} has {len(table.names)}; put quotes around text that holds "
                "the separator"
            )
    return table

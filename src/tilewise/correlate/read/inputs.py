"""Opening an input of any form."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from tilewise.correlate.read.columns import Columns
from tilewise.correlate.read.expression import ExpressionFile
from tilewise.correlate.read.folders import is_one_samples, list_files
from tilewise.correlate.read.sample_files import SampleFiles
from tilewise.correlate.read.settings import ReadSettings
from tilewise.correlate.read.source import Source, Summaries
from tilewise.io.outline import Options, open_table
from tilewise.runtime.errors import InputError


@contextmanager
def open_input(
    path: Path, settings: ReadSettings, scratch: Path | None = None
) -> Iterator[Callable[[Summaries], Source]]:
    """Give a function that starts a reading, given the rows that it is to leave out."""
    if len(files := list_files(path)) > 1 or (not path.is_file() and is_one_samples(files[0])):
        yield lambda _: SampleFiles(path, settings)
    elif _is_hdf5(path := Path(files[0])):
        from tilewise.correlate.read.anndata import AnnData  # Only this form waits for h5py.

        yield lambda _: AnnData(path, settings.sheet)
    else:
        options = Options(settings.sheet, None, settings.decimal, settings.header)
        with open_table(path, options, scratch) as table:
            yield partial(ExpressionFile, table, settings)


def check_columns(sources: list[Source], settings: ReadSettings) -> None:
    """A pattern that matches in none of the tables is a slip."""
    files = [source.first if isinstance(source, SampleFiles) else source for source in sources]
    tables = [Columns(file.table) for file in files if isinstance(file, ExpressionFile)]
    if files and not tables and (settings.ignore_columns or settings.sample_columns):
        raise InputError(
            f"{files[0].path}: it has no columns to choose among; remove sample_columns and "
            "ignore_columns, and save the subset that you want"
        )
    for pattern in settings.ignore_columns if tables else []:
        if not any(columns.matching([pattern]) for columns in tables):
            raise tables[0].none_matches("ignore_columns", pattern)


def _is_hdf5(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x89HDF"

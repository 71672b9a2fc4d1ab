"""Turn a file of any form, or its parsed parts, into typed blocks."""

import logging
import pickle
import tempfile
from itertools import chain
from pathlib import Path

from tilewise.io.outline import is_parquet
from tilewise.runtime.job import run
from tilewise.tables.plan import Source
from tilewise.tables.read.files import from_parquet, open_reader, plain_text
from tilewise.tables.read.precheck import check_plans

log = logging.getLogger("tilewise")


def read_table(
    source: Source, plans: list[str], parts: list[Path], folder: Path, threads: int
) -> None:
    """Settle the parts or, without any, read the whole file."""
    check_plans([] if parts else plans)
    folder.mkdir(parents=True, exist_ok=True)
    notes: list[str] = []
    if is_parquet(Path(source.path)):
        table = from_parquet(source, folder)
    else:
        from tilewise.tables.read.settle import read_text

        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            reader = open_reader(source, plain_text(source, Path(scratch)), folder)
            done = (pickle.loads((part / "part.pickle").read_bytes()) for part in parts)
            parsed_parts = chain.from_iterable(done) if parts else reader.parsed_parts(threads)
            table, notes = read_text(reader, parsed_parts, threads)
    for note in notes:
        log.info(f"{source.path}: {note}")
    table.save(folder / "table.pickle")
    (folder / "notes.txt").write_text("".join(f"{note}\n" for note in notes), "utf-8")


if __name__ == "__main__":
    run(read_table)

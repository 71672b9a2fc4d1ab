"""Parse one byte range of a large table."""

import pickle
from pathlib import Path

from tilewise.runtime.job import run
from tilewise.tables.plan import Source
from tilewise.tables.read.files import open_reader
from tilewise.tables.read.precheck import check_plans


def read_part(
    source: Source, plans: list[str], part: int, parts: int, folder: Path, threads: int
) -> None:
    check_plans(plans, warn=part == 0)
    folder.mkdir(parents=True, exist_ok=True)
    parsed_parts = open_reader(source, Path(source.path), folder).parsed_parts(threads, part, parts)
    (folder / "part.pickle").write_bytes(pickle.dumps([*parsed_parts]))


if __name__ == "__main__":
    run(read_part)

"""Parse one byte range of a large input, or one of several studies."""

from pathlib import Path

from tilewise.correlate.store.settings import SplitSettings
from tilewise.correlate.store.study import Study
from tilewise.runtime.job import run


def parse_part(
    matrix: Path,
    settings: SplitSettings,
    studies: int,
    part: int,
    parts: int,
    folder: Path,
    threads: int,
) -> None:
    study = Study.parse(
        matrix, settings, folder, threads, joined=studies > 1, part=part, parts=parts
    )
    study.save_part(folder)


if __name__ == "__main__":
    run(parse_part)

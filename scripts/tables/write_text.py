"""Write a result of any size as TSV."""

from pathlib import Path

from tilewise.runtime.job import run
from tilewise.tables.output import write_as_tsv


def write_text(result: Path, text: Path) -> None:
    write_as_tsv(result, text)


if __name__ == "__main__":
    run(write_text)

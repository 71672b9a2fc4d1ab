"""Read an ontology in any syntax, and keep what alignment needs of it as parquet."""

from pathlib import Path

from tilewise.align.read.load import read_ontology
from tilewise.align.store import write_ontology
from tilewise.runtime.job import run


def load_ontology(file: Path, imports: dict[str, str], loaded: Path) -> None:
    write_ontology(loaded, read_ontology(file, imports))


if __name__ == "__main__":
    run(load_ontology)

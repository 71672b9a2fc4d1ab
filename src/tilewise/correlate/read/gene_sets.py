"""Gene sets in the GMT format: on each line a name, a description and the genes."""

import csv
from pathlib import Path

from tilewise.io.files import decode, read_whole
from tilewise.runtime.errors import InputError, quoted


def read_gene_sets(path: Path) -> dict[str, list[str]]:
    """A spreadsheet may have saved it with commas or semicolons, and Enrichr adds weights."""
    text = decode(read_whole(path)).removeprefix("\ufeff")
    separator = "\t" if "\t" in text else max(",;", key=text.count)
    sets: dict[str, list[str]] = {}
    for number, line in enumerate(text.splitlines(), start=1):
        cells = [*map(str.strip, next(csv.reader([line], delimiter=separator), []))]
        genes = [*filter(None, cells[2:])]
        genes = [gene.partition(",")[0] for gene in genes] if "," in "".join(genes) else genes
        if not genes or cells[0].startswith("#"):
            continue
        if sets.setdefault(cells[0], genes) != genes:
            raise InputError(
                f"{path}, line {number}: an earlier set is called {quoted(cells[0])} too; give "
                "each set one line, with its name, a description and its genes"
            )
    if not sets:
        raise InputError(
            f"{path}: it has no gene set; give a GMT file, with a name, a description and the "
            "genes on each line, between tabs"
        )
    return sets

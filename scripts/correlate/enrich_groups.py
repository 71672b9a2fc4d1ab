"""Test the user's gene sets for each group's markers."""

import logging
from collections import Counter
from pathlib import Path

from tilewise.correlate.interpret.enrichment import Enriched, GeneSets, enrich
from tilewise.correlate.interpret.false_discovery import SIGNIFICANT
from tilewise.correlate.read.gene_sets import read_gene_sets
from tilewise.correlate.store.contrasts import read_tested
from tilewise.io.rounded import PRECISE, write_rows
from tilewise.io.tsv import write_lines
from tilewise.runtime.errors import located
from tilewise.runtime.job import run

log = logging.getLogger("tilewise")

_SHOWN = 5  # Of each group, on the page


def enrich_groups(
    markers: Path, gene_sets: list[Path], enrichment: Path, top: Path, description: Path
) -> None:
    tested, files = read_tested(markers), _read_all(gene_sets)
    collections, lines = [], []
    for path, sets in files.items() if tested.ids else []:
        with located(f"{path}: "):
            collections.append(GeneSets.match(sets, tested.ids, tested.symbols))
        lines.append(f"{path}: {collections[-1].description}")
        log.info(lines[-1])
    found = [enrich(collections, t, q) for t, q in zip(tested.t, tested.q_values, strict=True)]
    header, numbered = ["group", *Enriched._fields], [*enumerate(found, start=1)]
    write_rows(enrichment, header, ((g, *row) for g, rows in numbered for row in rows), PRECISE)
    best = (
        (g, *row) for g, rows in numbered for row in rows[:_SHOWN] if row.q_value <= SIGNIFICANT
    )
    write_rows(top, header, best)
    write_lines(description, lines)


def _read_all(paths: list[Path]) -> dict[Path, dict[str, list[str]]]:
    """A name that several files have gets its file's too."""
    files = {path: read_gene_sets(path) for path in paths}
    uses = Counter(name for sets in files.values() for name in sets)
    return {
        path: {f"{name} ({path})" if uses[name] > 1 else name: sets[name] for name in sets}
        for path, sets in files.items()
    }


if __name__ == "__main__":
    run(enrich_groups)

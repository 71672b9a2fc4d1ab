"""The cuts of a tree and the evidence for them, as `clusters.tsv` and `choice.tsv` hold them."""

from dataclasses import astuple, fields
from pathlib import Path

import numpy as np

from tilewise.correlate.cluster.evidence import Evidence, suggest
from tilewise.io.rounded import numbers, read_columns, write_rows
from tilewise.io.tsv import read_tsv

MAX_K = 50  # Finer cuts are not assessed.


def read_cuts(clusters: Path) -> tuple[list[str], dict[int, np.ndarray]]:
    """Read the ids, and for each cut that is worth assessing their clusters, counted from 0."""
    table = read_tsv(clusters)
    ids, ks = table["id"], sorted(int(name[1:]) for name in list(table)[2:])
    return ids, {k: np.array(table[f"k{k}"], int) - 1 for k in ks if 1 < k <= MAX_K}


def write_evidence(path: Path, cuts: list[Evidence]) -> None:
    header = [*(field.name for field in fields(Evidence)), "support", "suggested"]
    chosen = suggest(cuts) if any(cut.support != "none" for cut in cuts) else None
    rows = ((*astuple(cut), cut.support, "yes" if cut is chosen else "no") for cut in cuts)
    write_rows(path, header, rows)


def read_evidence(path: Path) -> list[Evidence]:
    ks, groups, *rest = list(read_columns(path).values())[: len(fields(Evidence))]
    rows = zip(map(int, ks), map(int, groups), *map(numbers, rest), strict=True)
    return [Evidence(*row) for row in rows]

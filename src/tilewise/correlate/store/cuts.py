"""The cuts of a tree and the evidence for them, as `clusters.tsv` and `choice.tsv` hold them."""

from dataclasses import astuple, fields
from pathlib import Path

import numpy as np

from tilewise.correlate.cluster.evidence import CutEvidence, closest
from tilewise.correlate.cluster.numbers import MAX_K
from tilewise.io.rounded import write_rows
from tilewise.io.tsv import read_tsv


def cuts_in(table: dict[str, list[str]]) -> dict[int, np.ndarray]:
    """Return the columns `k2`, `k3` and so on, with their clusters counted from 0."""
    return {int(name[1:]): np.array(table[name], int) - 1 for name in table if name[0] == "k"}


def read_cuts(clusters: Path) -> tuple[list[str], dict[int, np.ndarray]]:
    """Read the ids, and the cuts that are worth assessing."""
    table = read_tsv(clusters)
    return table["id"], {k: cut for k, cut in sorted(cuts_in(table).items()) if 1 < k <= MAX_K}


def write_choice(path: Path, cuts: list[CutEvidence]) -> None:
    header = [*(field.name for field in fields(CutEvidence)), "suggested"]
    chosen = closest(cuts) if any(cut.support != "none" for cut in cuts) else None
    write_rows(path, header, ((*astuple(cut), "yes" if cut is chosen else "no") for cut in cuts))

"""Weigh the evidence for each cut of a tree, and write it as three tables and a figure."""

from pathlib import Path

import numpy as np

from tilewise.correlate.cluster.choice import AssessedCut, assess_cuts
from tilewise.correlate.cluster.evidence import closest
from tilewise.correlate.interpret.agreement import among
from tilewise.correlate.measures import MEASURES
from tilewise.correlate.report.figures import draw_choice
from tilewise.correlate.store.cuts import read_cuts, write_choice
from tilewise.correlate.store.groups import read_groups
from tilewise.correlate.store.matrix import Matrix
from tilewise.io.rounded import write_columns, write_rows
from tilewise.io.tsv import read_tsv
from tilewise.runtime.job import run


def choose_k(
    matrix: Path,
    clusters: Path,
    groups: Path,
    method: str,
    linkage: str,
    resamples: int,
    seed: int,
    folder: Path,
) -> None:
    (ids, cuts), (everyone, found) = read_cuts(clusters), read_groups(groups)
    distances, own = Matrix(matrix).distances(MEASURES[method], ids), among(everyone, ids)
    assessed = assess_cuts(
        distances, cuts, found.groups[own], found.verdict, linkage, resamples, seed
    )

    evidence = [cut.evidence for cut in assessed.values()]
    write_choice(folder / "choice.tsv", evidence)
    _write_stability(folder / "stability.tsv", assessed)
    _write_confidence(folder / "confidence.tsv", ids, assessed)
    shown = None
    if evidence:
        cut = assessed[closest(evidence).k]
        order = np.argsort(np.array(read_tsv(clusters)["order"], int)[cut.tracked])
        shown = cut.consensus.matrix[np.ix_(order, order)], cut.clusters[cut.tracked][order]
    draw_choice(folder / "choice.png", evidence, shown)


def _write_stability(path: Path, cuts: dict[int, AssessedCut]) -> None:
    rows = (
        (k, i + 1, size, cut.consensus.stability[i], cut.silhouettes[cut.clusters == i].mean())
        for k, cut in cuts.items()
        for i, size in enumerate(np.bincount(cut.clusters))
    )
    write_rows(path, ["k", "cluster", "size", "stability", "silhouette"], rows)


def _write_confidence(path: Path, ids: list[str], cuts: dict[int, AssessedCut]) -> None:
    columns = {}
    for k, cut in cuts.items():
        columns[f"k{k}"] = cut.clusters + 1
        columns[f"confidence_k{k}"], columns[f"silhouette_k{k}"] = cut.confidence, cut.silhouettes
    write_columns(path, {"id": ids, **columns})


if __name__ == "__main__":
    run(choose_k)

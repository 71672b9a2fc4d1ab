"""Weigh the evidence for each cut of a tree, and write it as three tables and a figure."""

from pathlib import Path

import numpy as np

from tilewise.correlate.cluster.choice import AssessedCut, assess_cuts
from tilewise.correlate.cluster.evidence import suggest
from tilewise.correlate.measures import MEASURES
from tilewise.correlate.report.figures import draw_choice
from tilewise.correlate.store.cuts import read_cuts, write_evidence
from tilewise.correlate.store.matrix import Matrix
from tilewise.io.rounded import numbers, read_columns, write_columns, write_rows
from tilewise.io.tsv import read_tsv
from tilewise.runtime.job import run


def choose_k(
    matrix: Path,
    clusters: Path,
    values: Path,
    method: str,
    linkage: str,
    resamples: int,
    seed: int,
    folder: Path,
) -> None:
    (ids, cuts), measure, described = read_cuts(clusters), MEASURES[method], read_columns(values)
    spread_of = dict(zip(described["id"], numbers(described["sd"]), strict=True))
    spreads = np.array([spread_of[name] for name in ids])
    distances = Matrix(matrix).distances(measure, ids)
    assessed = assess_cuts(distances, cuts, spreads, measure, linkage, resamples, seed)

    evidence = [cut.evidence for cut in assessed.values()]
    write_evidence(folder / "choice.tsv", evidence)
    _write_stability(folder / "stability.tsv", assessed)
    _write_confidence(folder / "confidence.tsv", ids, assessed)
    shown = None
    if evidence:
        cut = assessed[suggest(evidence).k]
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

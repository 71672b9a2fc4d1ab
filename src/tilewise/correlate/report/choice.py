"""Which cuts of a tree are to be believed, and which of them to suggest."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tilewise.correlate.matrix import Matrix
from tilewise.correlate.report import consensus
from tilewise.correlate.report.columns import (
    numbers,
    read_columns,
    read_cuts,
    write_columns,
    write_rows,
)
from tilewise.correlate.report.distances import distance_bands, squared
from tilewise.correlate.report.evidence import FEWEST, Evidence, suggest
from tilewise.correlate.report.figures import draw_choice
from tilewise.correlate.report.reference import compare_with_clouds
from tilewise.correlate.report.statistics import blending, indicators, silhouettes


@dataclass(frozen=True)
class _Cut:
    clusters: np.ndarray
    widths: np.ndarray
    squares: np.ndarray
    confidence: np.ndarray
    consensus: consensus.Consensus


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
    """Write choice.tsv, stability.tsv, confidence.tsv and choice.png."""
    ids, cuts = read_cuts(clusters)
    size, rng = len(ids), np.random.default_rng(seed)
    cuts = {k: cut for k, cut in cuts.items() if size >= FEWEST and k < consensus.drawn_size(size)}
    if not cuts:
        _write_tables(folder, ids, {}, [])
        draw_choice(folder / "choice.png", [], None)
        return

    pool = _subset(size, consensus.MAX_POOL, rng)
    panel = _subset(len(pool), consensus.MAX_PANEL, rng)
    sums, distances = _read(Matrix(matrix), method, ids, cuts, pool)
    pooled = {k: cut[pool] for k, cut in cuts.items()}
    agreed = consensus.resample(distances, pooled, linkage, panel, resamples, rng)

    table = read_columns(values)
    spread_of = dict(zip(table["id"], numbers(table["sd"]), strict=True))
    spreads = np.array([spread_of[ids[i]] for i in pool[panel]])
    among_panel = distances[np.ix_(panel, panel)].astype(float)
    scores, p = compare_with_clouds(among_panel, spreads, method, linkage, list(cuts), rng)

    assessed, evidence = {}, []
    for i, (k, cut) in enumerate(cuts.items()):
        confidence = np.full(size, np.nan)
        confidence[pool] = agreed[k].confidence
        assessed[k] = _Cut(cut, silhouettes(sums[k][0], cut), sums[k][1], confidence, agreed[k])
        evidence.append(_weigh(k, assessed[k], scores[:, i], p[i]))
    _write_tables(folder, ids, assessed, evidence)

    k = suggest(evidence).k
    order = np.argsort(np.array(read_columns(clusters)["order"], int)[pool[panel]])
    shown = agreed[k].matrix[np.ix_(order, order)], pooled[k][panel][order]
    draw_choice(folder / "choice.png", evidence, shown)


def _subset(size: int, most: int, rng: np.random.Generator) -> np.ndarray:
    return np.sort(rng.permutation(size)[:most])


def _read(
    matrix: Matrix, method: str, ids: list[str], cuts: dict[int, np.ndarray], pool: np.ndarray
) -> tuple[dict[int, np.ndarray], np.ndarray]:
    """In one pass: for each cut, every member's sums of distances and of their squares to each
    cluster; and the distances within the pool."""
    finest = indicators(cuts[max(cuts)])
    sums, pooled = np.empty((2, *finest.shape)), np.empty((len(pool), len(pool)), np.float32)
    for rows, band in distance_bands(matrix, method, ids):
        sums[:, rows] = band @ finest, squared(band, method) @ finest
        part = slice(*np.searchsorted(pool, [rows.start, rows.stop]))
        pooled[part] = band if len(pool) == len(ids) else band[pool[part] - rows.start][:, pool]
    firsts = finest.argmax(axis=0)  # The cuts nest, so a member speaks for its finest cluster.
    return {k: sums @ indicators(cut[firsts]) for k, cut in cuts.items()}, pooled


def _weigh(k: int, cut: _Cut, scores: np.ndarray, p_value: float) -> Evidence:
    sizes = np.bincount(cut.clusters)
    is_group = sizes >= max(3, len(cut.clusters) / 200)
    return Evidence(
        k=k,
        groups=int(is_group.sum()),
        silhouette=cut.widths.mean(),
        explained=scores[0],
        reference_mean=scores[1:].mean(),
        reference_low=np.quantile(scores[1:], 0.05),
        reference_high=np.quantile(scores[1:], 0.95),
        p_value=p_value,
        stability=np.fmin.reduce(cut.consensus.stability[is_group if is_group.any() else ...]),
        blending=blending(cut.squares, cut.clusters, np.flatnonzero(is_group)),
        pac=cut.consensus.ambiguous,
    )


def _write_tables(
    folder: Path, ids: list[str], cuts: dict[int, _Cut], evidence: list[Evidence]
) -> None:
    Evidence.write(folder / "choice.tsv", evidence)
    write_rows(
        folder / "stability.tsv",
        ["k", "cluster", "size", "stability", "silhouette"],
        (
            (k, i + 1, size, cut.consensus.stability[i], cut.widths[cut.clusters == i].mean())
            for k, cut in cuts.items()
            for i, size in enumerate(np.bincount(cut.clusters))
        ),
    )
    columns = {}
    for k, cut in cuts.items():
        columns[f"k{k}"] = cut.clusters + 1
        columns[f"confidence_k{k}"], columns[f"silhouette_k{k}"] = cut.confidence, cut.widths
    write_columns(folder / "confidence.tsv", {"id": ids, **columns})

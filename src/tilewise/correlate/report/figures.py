"""The picture of the evidence for each k."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from tilewise.correlate.cluster.evidence import STABLE, CutEvidence, closest
from tilewise.correlate.report.tracks import cluster_colours, draw_bars
from tilewise.report.figures import drawing

_BLUE, _BROWN = "#1b5a9e", "#b45309"


def draw_choice(
    png: Path, cuts: list[CutEvidence], consensus: tuple[np.ndarray, np.ndarray] | None
) -> None:
    """`consensus` is the closest cut's matrix and its members' clusters, in the tree's order."""
    with drawing(png, 10, 3.3, arrange=False) as figure:
        if consensus is None:
            figure.text(0.5, 0.5, "No cut of this tree can be assessed.", ha="center")
            return
        agreement, stability = (figure.add_axes((left, 0.15, 0.25, 0.74)) for left in (0.07, 0.39))
        _draw_curves(agreement, stability, cuts)

        matrix, clusters = consensus
        bar, cells, scale = map(
            figure.add_axes,
            [(0.68, 0.84, 0.235, 0.05), (0.68, 0.12, 0.235, 0.71), (0.925, 0.12, 0.012, 0.71)],
        )
        draw_bars(bar, [("", cluster_colours(clusters))], [clusters])
        bar.set_title(f"Consensus at k = {closest(cuts).k}")
        image = cells.imshow(matrix, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        cells.set(xticks=[], yticks=[])
        cells.spines[:].set_visible(True)
        figure.colorbar(image, cax=scale, label="share of resamples together")


def _draw_curves(agreement: Axes, stability: Axes, cuts: list[CutEvidence]) -> None:
    ks = [cut.k for cut in cuts]
    agreement.plot(ks, [cut.agreement for cut in cuts], "o-", color=_BLUE)
    agreement.set(title="Match with the groups", ylabel="adjusted Rand index", ylim=(-0.1, 1.05))
    stability.axhline(STABLE, color="0.6", linestyle="--", linewidth=1)
    stability.plot(ks, [c.stability for c in cuts], "o-", color=_BLUE, label="least stable cluster")
    stability.plot(ks, [c.silhouette for c in cuts], "s-", color=_BROWN, label="mean silhouette")
    stability.set(title="Stability and silhouette", yticks=np.linspace(0, 1, 6))
    stability.set_ylim(min(0, *(cut.silhouette for cut in cuts)), 1.3)
    stability.legend(frameon=False, loc="upper right", fontsize=8, borderaxespad=0)
    for axes in agreement, stability:
        axes.set(xlabel="number of clusters, k", xlim=(ks[0] - 0.5, ks[-1] + 0.5))
        axes.set_xticks(ks[:: len(ks) // 12 + 1])

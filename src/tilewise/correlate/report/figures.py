"""The picture of the evidence for each k, and the colours that clusters have in every picture."""

from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from tilewise.correlate.cluster.evidence import STABLE, Evidence, suggest
from tilewise.report.figures import drawing

_TAB20 = colormaps["tab20"](np.r_[0:20:2, 1:20:2])  # The strong colours first
_BLUE, _BROWN = "#1b5a9e", "#b45309"


def cluster_colours(clusters: np.ndarray) -> np.ndarray:
    """Return the colour of each of these clusters, which are counted from 0."""
    return _TAB20[clusters % len(_TAB20)]


def number_clusters(axes: Axes, clusters: np.ndarray, row: int, least_share: float) -> None:
    """Write each cluster's number on its stretch of a bar, where there is room."""
    for number in np.flatnonzero(np.bincount(clusters) > least_share * len(clusters)):
        middle, name = np.flatnonzero(clusters == number).mean(), str(number + 1)
        axes.text(middle, row, name, ha="center", va="center_baseline", c="w", size=7, weight=700)


def draw_choice(
    png: Path, cuts: list[Evidence], consensus: tuple[np.ndarray, np.ndarray] | None
) -> None:
    """`consensus` is the suggested cut's matrix and its members' clusters, in the tree's order."""
    with drawing(png, 10, 3.3, arrange=False) as figure:
        if consensus is None:
            figure.text(0.5, 0.5, "No cut of this tree can be assessed.", ha="center")
            return
        shares, stability = (figure.add_axes((left, 0.15, 0.25, 0.74)) for left in (0.07, 0.39))
        _draw_curves(shares, stability, cuts)

        matrix, clusters = consensus
        bar, cells, scale = map(
            figure.add_axes,
            [(0.68, 0.84, 0.235, 0.05), (0.68, 0.12, 0.235, 0.71), (0.925, 0.12, 0.012, 0.71)],
        )
        bar.imshow(cluster_colours(clusters[None]), aspect="auto", interpolation="nearest")
        number_clusters(bar, clusters, 0, 1 / 30)
        bar.set_title(f"Consensus at k = {suggest(cuts).k}")
        bar.set_axis_off()
        image = cells.imshow(matrix, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        cells.set(xticks=[], yticks=[])
        cells.spines[:].set_visible(True)
        figure.colorbar(image, cax=scale, label="share of resamples together")


def _draw_curves(shares: Axes, stability: Axes, cuts: list[Evidence]) -> None:
    ks = [cut.k for cut in cuts]
    low, high = np.array([(cut.reference_low, cut.reference_high) for cut in cuts]).T
    shares.vlines(ks, low, high, color="0.8", linewidth=8, label="without groups")
    shares.plot(ks, [cut.explained for cut in cuts], "o-", color=_BLUE, label="these data")
    shares.set(title="Separation", ylabel="share of variation between clusters")
    shares.set_ylim(0, 1.2 * shares.get_ylim()[1])
    shares.legend(frameon=False, loc="lower right", fontsize=8)
    stability.axhline(STABLE, color="0.6", linestyle="--", linewidth=1)
    stability.plot(ks, [c.stability for c in cuts], "o-", color=_BLUE, label="least stable cluster")
    stability.plot(ks, [c.silhouette for c in cuts], "s-", color=_BROWN, label="mean silhouette")
    stability.set(title="Stability and silhouette", yticks=np.linspace(0, 1, 6))
    stability.set_ylim(min(0, *(cut.silhouette for cut in cuts)), 1.3)
    stability.legend(frameon=False, loc="upper right", fontsize=8, borderaxespad=0)
    for axes in shares, stability:
        axes.set(xlabel="number of clusters, k", xlim=(ks[0] - 0.5, ks[-1] + 0.5))
        axes.set_xticks(ks[:: len(ks) // 12 + 1])

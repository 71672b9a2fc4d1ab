"""The heatmaps for a paper: markers by samples, and the consensus matrix."""

from functools import partial
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Colormap

from tilewise.correlate.interpret.annotation import Annotation
from tilewise.correlate.report.tracks import cluster_colours, draw_bars, draw_keys, tracks_of
from tilewise.report.figures import drawing, placed, shortened

MOST_TRACKS = 5
_MOST_NAMED = 50  # Samples
_WIDEST_Z = 2.5


def draw_markers(
    path: Path,
    z: np.ndarray,
    markers: list[tuple[int, str]],
    ids: list[str],
    groups: np.ndarray,
    confidence: np.ndarray,
    annotations: list[Annotation],
) -> None:
    """`z` has a row for each marker, which is given by its group and its name."""
    order = np.lexsort([-confidence, groups])
    tracks = tracks_of(annotations[:MOST_TRACKS], 50)
    bars = [("group", cluster_colours(groups[order]))]
    bars += [(track.name, track.colours[order]) for track in tracks]
    labels = [shortened(name, 24) for _, name in markers]
    names = [shortened(ids[i], 24) for i in order if len(ids) <= _MOST_NAMED]

    # In inches
    left = 0.25 + 0.075 * max(len(shortened(text)) for text in [*labels, *dict(bars)])
    below = 0.4 + 0.068 * max(map(len, names), default=0)
    across, up, top = 5.6, max(0.125 * len(markers), 1.5), 0.17 * len(bars)
    keys = sum(len(track.key) + 1.7 for track in tracks) / 7
    height = max(below + up + top + 0.2, keys + 1)
    base = height - up - top - 0.2
    with drawing(path, left + across + 2.3, height, arrange=False) as figure:
        place = partial(placed, figure)
        draw_bars(place(left, base + up + 0.05, across, top), bars, [groups[order]])
        colours = colormaps["RdBu_r"].with_extremes(bad="#bbbbbb")
        axes = place(left, base, across, up)
        _draw_cells(axes, z[:, order], colours, (-_WIDEST_Z, _WIDEST_Z))
        for edge in _edges(groups[order]):
            axes.axvline(edge, color="white", linewidth=1.5)
        for edge in _edges(np.array([group for group, _ in markers])):
            axes.axhline(edge, color="white", linewidth=1.5)
        beside, under = axes.get_yaxis_transform(), axes.get_xaxis_transform()
        for row, label in enumerate(labels):
            axes.text(-0.008, row, label, transform=beside, ha="right", va="center", size=7.5)
        for i, name in enumerate(names):
            axes.text(i, -0.01, name, transform=under, ha="center", va="top", size=7, rotation=90)
        if not names:
            axes.text(
                0.5,
                -0.015,
                f"{len(ids):,} samples",
                transform=axes.transAxes,
                ha="center",
                va="top",
            )
        scale = place(left + across + 0.2, height - 0.45, 1.2, 0.12)
        _draw_scale(scale, colours, (-_WIDEST_Z, _WIDEST_Z), "z-score")
        if tracks:
            draw_keys(place(left + across + 0.15, 0.05, 1.75, height - 0.85), tracks)


def draw_consensus(path: Path, together: np.ndarray, groups: np.ndarray) -> None:
    """Within each group, the samples that are most often with the rest of it are first."""
    order = np.lexsort([-(together * (groups[:, None] == groups)).sum(axis=1), groups])
    with drawing(path, 4.4, 4.9, arrange=False) as figure:
        bar = [("group", cluster_colours(groups[order]))]
        draw_bars(placed(figure, 0.5, 4.6, 3.8, 0.18), bar, [groups[order]])
        axes, colours = placed(figure, 0.5, 0.76, 3.8, 3.8), colormaps["Blues"]
        _draw_cells(axes, together[np.ix_(order, order)], colours, (0, 1))
        axes.text(
            -0.02,
            0.5,
            f"{len(groups):,} samples",
            transform=axes.transAxes,
            rotation=90,
            ha="right",
            va="center",
        )
        _draw_scale(
            placed(figure, 1.4, 0.3, 2, 0.12), colours, (0, 1), "share of clusterings together"
        )


def _draw_cells(
    axes: Axes, values: np.ndarray, colours: Colormap, limits: tuple[float, float]
) -> None:
    """Each cell is one pixel of an image, which keeps the file small."""
    axes.imshow(values, colours, aspect="auto", interpolation="none").set_clim(*limits)
    axes.set_axis_off()


def _draw_scale(axes: Axes, colours: Colormap, limits: tuple[float, float], title: str) -> None:
    _draw_cells(axes, np.linspace(*limits, 101)[None], colours, limits)
    axes.text(0.5, 1.4, title, transform=axes.transAxes, ha="center", size=8)
    for share, value in zip((0, 0.5, 1), np.linspace(*limits, 3), strict=True):
        axes.text(
            share, -0.3, f"{value:g}", transform=axes.transAxes, ha="center", va="top", size=8
        )


def _edges(groups: np.ndarray) -> list[float]:
    return (np.flatnonzero(np.diff(groups)) + 0.5).tolist()

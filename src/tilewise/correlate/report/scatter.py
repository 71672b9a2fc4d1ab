"""Samples on their first two principal components, by group or by batch."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tilewise.correlate.interpret.components import Components
from tilewise.correlate.read.folders import naturally
from tilewise.correlate.report.colours import colour
from tilewise.correlate.report.tracks import LEVELS
from tilewise.report.figures import drawing, placed, shortened

_SHAPES = "os^Dv<>"  # These tell groups apart in grey too.
_KEY_LINES = 22


def draw_components(path: Path, components: Components, groups: np.ndarray) -> None:
    sizes = np.bincount(groups)
    names = [f"group {i + 1} (n = {size:,})" for i, size in enumerate(sizes)]
    columns = -(-len(sizes) // _KEY_LINES) * (len(sizes) > 1)
    with drawing(path, 4.7 + 1.6 * columns, 4.4, arrange=False) as figure:
        axes = placed(figure, 0.7, 0.55, 3.85, 3.7)
        _draw_samples(axes, components, groups, [*map(colour, range(len(sizes)))])
        if columns:
            _draw_key(figure, axes, names, columns)


def draw_batches(
    path: Path, name: str, batches: list[str], both: list[Components], explained: list[float]
) -> None:
    """`both` and `explained` are from before the correction and after it."""
    levels = sorted({*batches}, key=naturally)
    numbers = np.array([*map({level: i for i, level in enumerate(levels)}.get, batches)])
    columns = min(-(-len(levels) // _KEY_LINES), 2)
    colours = [LEVELS[i % len(LEVELS)] for i in range(len(levels))]
    with drawing(path, 8.4 + 1.5 * columns, 4.2, arrange=False) as figure:
        for i, when in enumerate(["Before", "After"]):
            axes = placed(figure, 0.7 + 4.15 * i, 0.55, 3.4, 3.3)
            _draw_samples(axes, both[i], numbers, colours)
            axes.set_title(f"{when}: the batches explain {explained[i]:.1%}", size=10, y=1)
        _draw_key(
            figure, axes, [shortened(own, 18) for own in levels[: 2 * _KEY_LINES]], columns, name
        )


def _draw_samples(
    axes: Axes, components: Components, kinds: np.ndarray, colours: list[str]
) -> None:
    size = float(np.clip(60 / np.sqrt(len(kinds)), 1.8, 6))
    for i, own in enumerate(colours):
        x, y = components.scores[kinds == i].T
        axes.plot(x, y, _SHAPES[i % len(_SHAPES)], c=own, ms=size, mew=0, alpha=0.85)
    first, second = components.shares
    axes.set(xlabel=f"PC1 ({first:.1%} of variance)", ylabel=f"PC2 ({second:.1%} of variance)")
    axes.locator_params(nbins=5)


def _draw_key(figure: Figure, axes: Axes, names: list[str], columns: int, title: str = "") -> None:
    lines = axes.lines[: len(names)]
    scale = 6 / lines[0].get_markersize()
    figure.legend(
        *(lines, names),
        title=shortened(title, 18),
        loc="upper left",
        bbox_to_anchor=(axes.get_position().x1, 0.97),
        ncols=columns,
        markerscale=scale,
        frameon=False,
        fontsize=8,
        handletextpad=0,
        columnspacing=0.5,
    )

"""The matrix in the tree's order, under its dendrogram, its cuts, the groups and annotations."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from tilewise.correlate.cluster.tree import Tree
from tilewise.correlate.interpret.annotation import Annotation
from tilewise.correlate.measures.measure import Measure
from tilewise.correlate.report.tracks import cluster_colours, draw_bars, draw_keys, tracks_of
from tilewise.report.figures import drawing, placed, shortened

_MAX_CELLS = 1000  # Along a side. Beyond that, neighbours are averaged.
_MAX_LABELS = 130
_MAX_BARS = 8  # Of cuts, and again of annotations
_KEY_LINES = 60


def ordered_cells(rows: Iterable[tuple[slice, np.ndarray]], order: list[int]) -> np.ndarray:
    """Put a square matrix, given by its rows, in this order, and average it down to a picture."""
    side = min(len(order), _MAX_CELLS)
    cell_of_position = np.arange(len(order)) * side // len(order)
    cell_of_row = cell_of_position[np.argsort(order)]
    starts = np.searchsorted(cell_of_position, np.arange(side))
    sums = np.zeros((side, side))
    for place, values in rows:
        np.add.at(sums, cell_of_row[place], np.add.reduceat(values[:, order], starts, axis=1))
    sizes = np.bincount(cell_of_position)
    return sums / np.outer(sizes, sizes)


def draw_tree_heatmap(
    png: Path,
    title: str,
    tree: Tree,
    ids: list[str],
    cells: np.ndarray,
    measure: Measure,
    cuts: dict[int, np.ndarray],
    groups: np.ndarray,
    annotations: list[Annotation],
) -> None:
    """Draw `ordered_cells` under the tree. What is given for each leaf is in input order, and the
    annotations that matter most are first."""
    order = tree.order()
    names, annotations = [ids[leaf] for leaf in order], annotations[:_MAX_BARS]
    cuts = {k: cut[order] for k, cut in list(cuts.items())[:_MAX_BARS]}
    tracks = tracks_of(annotations, _KEY_LINES)
    bars = [(f"k = {k}", cluster_colours(cut)) for k, cut in cuts.items()]
    bars += [("groups", cluster_colours(groups[order]))] * bool(groups.any())
    bars += [(track.name, track.colours[order]) for track in tracks]

    # In inches. Placing the axes by hand halves the time, and the text's size is known.
    labels = [shortened(name) for name in names] if len(names) <= _MAX_LABELS else []
    font = min(9, 420 / len(names))
    below = 0.2 + max(map(len, labels), default=0) * font / 100
    left = max(below, 0.75, 0.2 + 0.075 * max(len(shortened(name)) for name, _ in bars))
    side, bars_height = 6.8, 0.18 * len(bars)
    width, height = left + side + (3.2 if annotations else 1.1), below + side + bars_height + 2

    with drawing(png, width, height, arrange=False) as figure:
        place = partial(placed, figure)
        top = place(left, below + side + bars_height + 0.1, side, 1.45)
        top.set_title(shortened(title, 70), fontsize=12)
        _draw_dendrogram(top, tree)
        numbered = [*cuts.values(), *[groups[order]] * bool(groups.any())]
        draw_bars(place(left, below + side + 0.05, side, bars_height), bars, numbered, len(cuts))
        axes, scale = place(left, below, side, side), place(left + side + 0.12, below, 0.15, side)
        _draw_cells(figure, axes, scale, cells, measure, len(names))
        axes.set_xticks(range(len(labels)), labels, rotation=90, fontsize=font)
        axes.set_yticks(range(len(labels)), labels, fontsize=font)
        if annotations:
            draw_keys(place(left + side + 1.15, below, 2, side + bars_height + 1.5), tracks)


def _draw_dendrogram(axes: Axes, tree: Tree) -> None:
    x = {-leaf: float(position) for leaf, position in enumerate(tree.positions(), start=1)}
    brackets = []
    for step, (a, b) in enumerate(tree.merges, start=1):
        x[step], top = (x[a] + x[b]) / 2, tree.height(step)
        brackets.append([(x[a], tree.height(a)), (x[a], top), (x[b], top), (x[b], tree.height(b))])
    width = 1 if tree.leaves <= _MAX_LABELS else 0.5
    axes.add_collection(LineCollection(brackets, colors="0.2", linewidths=width))
    axes.set(xlim=(-0.5, tree.leaves - 0.5), ylim=(0, 1.03 * max(tree.heights) or 1))
    axes.set(xticks=[], ylabel="height")
    axes.spines["bottom"].set_visible(False)


def _draw_cells(
    figure: Figure, axes: Axes, scale: Axes, cells: np.ndarray, measure: Measure, leaves: int
) -> None:
    # The diagonal and a few outliers would otherwise use up the colour scale.
    low, high = np.percentile(cells[~np.eye(len(cells), dtype=bool)], [1, 99])
    image = axes.imshow(
        cells,
        cmap="viridis_r" if measure.is_distance else "viridis",
        vmin=low if low < high else None,
        vmax=high if low < high else None,
        extent=(-0.5, leaves - 0.5, leaves - 0.5, -0.5),
        aspect="auto",
        interpolation="nearest",
    )
    figure.colorbar(image, cax=scale, label=measure.label, extend="both")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)

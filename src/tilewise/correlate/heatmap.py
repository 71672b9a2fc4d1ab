"""Step 6: the matrix in the tree's order, under its dendrogram and a bar for each cut."""

import warnings
from pathlib import Path

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from tilewise.correlate.hclust import Tree
from tilewise.correlate.matrix import Matrix
from tilewise.correlate.methods import METHODS
from tilewise.tsv import read_tsv

_MAX_CELLS = 1000  # Along a side. Beyond that, neighbours are averaged.
_MAX_LABELS, _LABEL_CHARACTERS = 130, 28
_MAX_BARS = 8
_TAB20 = colormaps["tab20"](np.r_[0:20:2, 1:20:2])  # The strong colours first


@rc_context({"text.parse_math": False, "font.size": 9})  # A name with $ in it stays text.
def draw_heatmap(
    matrix: Path, merges: Path, clusters: Path, method: str, title: str, heatmap: Path
) -> None:
    tree, table = Tree.read(merges), read_tsv(clusters)
    order, names = tree.order(), table["id"]
    cuts = {key: np.array(table[key], int)[order] for key in list(table)[2 : 2 + _MAX_BARS]}

    figure = Figure(figsize=(9, 10), dpi=130, layout="constrained")
    axes = figure.subplot_mosaic(
        [["tree", "."], ["bars", "."], ["matrix", "scale"]],
        height_ratios=[1.6, 0.14 * len(cuts), 7],
        width_ratios=[40, 1],
    )
    figure.suptitle(title, fontsize=12)
    _draw_dendrogram(axes["tree"], tree)
    _draw_bars(axes["bars"], cuts)

    cells = _ordered_cells(Matrix(matrix), [names[leaf] for leaf in order])
    # The diagonal and a few outliers would otherwise use up the colour scale.
    low, high = np.percentile(cells[~np.eye(len(cells), dtype=bool)], [1, 99])
    image = axes["matrix"].imshow(
        cells,
        cmap="viridis_r" if METHODS[method].is_distance else "viridis",
        vmin=low if low < high else None,
        vmax=high if low < high else None,
        extent=(-0.5, len(names) - 0.5, len(names) - 0.5, -0.5),
        aspect="auto",
        interpolation="nearest",
    )
    figure.colorbar(image, cax=axes["scale"], label=METHODS[method].label, extend="both")
    _label(axes["matrix"], [names[leaf] for leaf in order])
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # It is drawn as a box.
        figure.savefig(heatmap, format="png", metadata={"Software": None})


def _ordered_cells(matrix: Matrix, names: list[str]) -> np.ndarray:
    """The matrix between `names`, in that order, averaged down to the size of the picture."""
    index = {name: i for i, name in enumerate(matrix.ids)}
    columns = np.array([index[name] for name in names])
    side = min(len(names), _MAX_CELLS)
    cell_of_position = np.arange(len(names)) * side // len(names)
    cell_of_row = np.full(len(matrix.ids), side)  # Rows that were left out fall off the edge.
    cell_of_row[columns] = cell_of_position
    starts = np.searchsorted(cell_of_position, np.arange(side))

    sums = np.zeros((side + 1, side))
    for rows, band in matrix.bands():
        np.add.at(sums, cell_of_row[rows], np.add.reduceat(band[:, columns], starts, axis=1))
    sizes = np.bincount(cell_of_position)
    return sums[:side] / np.outer(sizes, sizes)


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
    axes.spines[["top", "right", "bottom"]].set_visible(False)


def _draw_bars(axes: Axes, cuts: dict[str, np.ndarray]) -> None:
    colours = _TAB20[(np.array(list(cuts.values())) - 1) % len(_TAB20)]
    axes.imshow(colours, aspect="auto", interpolation="nearest")
    axes.set_xticks([])
    axes.set_yticks(range(len(cuts)), list(cuts), fontsize=8)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    for row, clusters in enumerate(cuts.values()):
        axes.axhline(row + 0.5, color="white")
        for number in np.unique(clusters):
            members = np.flatnonzero(clusters == number)
            if len(members) > len(clusters) / 50:
                style = {
                    "ha": "center",
                    "va": "center",
                    "color": "white",
                    "size": 7,
                    "weight": "bold",
                }
                axes.annotate(str(number), (members.mean(), row), **style)  # type: ignore[arg-type]


def _label(axes: Axes, names: list[str]) -> None:
    shown = names if len(names) <= _MAX_LABELS else []
    labels = [n if len(n) <= _LABEL_CHARACTERS else n[: _LABEL_CHARACTERS - 1] + "…" for n in shown]
    size = min(9, 400 / len(names))
    axes.set_xticks(range(len(labels)), labels, rotation=90, fontsize=size)
    axes.set_yticks(range(len(labels)), labels, fontsize=size)
    axes.tick_params(length=0)

"""Step 6: the matrix in the tree's order, under its dendrogram, its cuts and the annotations."""

from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from tilewise.correlate.hclust import Tree
from tilewise.correlate.matrix import Matrix
from tilewise.correlate.methods import METHODS
from tilewise.correlate.report.figures import cluster_colours, number_clusters
from tilewise.correlate.report.traits import Trait, read_traits
from tilewise.report.figures import drawing, shortened
from tilewise.report.page import number
from tilewise.tsv import read_tsv

_MAX_CELLS = 1000  # Along a side. Beyond that, neighbours are averaged.
_MAX_LABELS = 130
_MAX_BARS = 8  # Of cuts, and again of annotations
_KEY_LINES = 60

# Unlike the clusters' colours, lest a level seem to belong to one. The last is for all the rest.
_LEVELS = to_rgba_array(
    [
        *("#332288", "#ddcc77", "#44aa99", "#cc6677", "#88ccee", "#882255", "#999933"),
        *("#117733", "#ee99dd", "#222222", "#aaaaaa"),
    ]
)

Key = list[tuple[str, np.ndarray]]


def draw_heatmap(
    matrix: Path,
    merges: Path,
    clusters: Path,
    values: Path,
    annotations: str,
    method: str,
    title: str,
    heatmap: Path,
) -> None:
    tree, table = Tree.read(merges), read_tsv(clusters)
    order = tree.order()
    names = [table["id"][leaf] for leaf in order]
    cuts = {key: np.array(table[key], int)[order] - 1 for key in list(table)[2 : 2 + _MAX_BARS]}
    traits = read_traits(values, annotations).usable[:_MAX_BARS]
    coloured = [_colours(trait, _KEY_LINES // len(traits) - 2) for trait in traits]
    bars = [(f"k = {key[1:]}", cluster_colours(cut)) for key, cut in cuts.items()]
    bars += [(t.name, colours[order]) for t, (colours, _) in zip(traits, coloured, strict=True)]
    cells = _ordered_cells(Matrix(matrix), names)

    # In inches. Placing the parts by hand halves the time, and the text's size is known.
    labels = [shortened(name) for name in names] if len(names) <= _MAX_LABELS else []
    font = min(9, 420 / len(names))
    below = 0.2 + max(map(len, labels), default=0) * font / 100
    left = max(below, 0.75, 0.2 + 0.075 * max(len(shortened(name)) for name, _ in bars))
    side, strip = 6.8, 0.18 * len(bars)
    width, height = left + side + (3.2 if traits else 1.1), below + side + strip + 2

    with drawing(heatmap, width, height, arrange=False) as figure:

        def place(x: float, y: float, across: float, up: float) -> Axes:
            return figure.add_axes((x / width, y / height, across / width, up / height))

        top = place(left, below + side + strip + 0.1, side, 1.45)
        top.set_title(shortened(title, 70), fontsize=12)
        _draw_dendrogram(top, tree)
        _draw_bars(place(left, below + side + 0.05, side, strip), bars, list(cuts.values()))
        axes, scale = place(left, below, side, side), place(left + side + 0.12, below, 0.15, side)
        _draw_cells(figure, axes, scale, cells, method, len(names))
        axes.set_xticks(range(len(labels)), labels, rotation=90, fontsize=font)
        axes.set_yticks(range(len(labels)), labels, fontsize=font)
        if traits:
            keys = [(t.name, key) for t, (_, key) in zip(traits, coloured, strict=True)]
            _draw_keys(place(left + side + 1.15, below, 2, side + strip + 1.5), keys)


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
    axes.spines["bottom"].set_visible(False)


def _draw_cells(
    figure: Figure, axes: Axes, scale: Axes, cells: np.ndarray, method: str, leaves: int
) -> None:
    # The diagonal and a few outliers would otherwise use up the colour scale.
    low, high = np.percentile(cells[~np.eye(len(cells), dtype=bool)], [1, 99])
    image = axes.imshow(
        cells,
        cmap="viridis_r" if METHODS[method].is_distance else "viridis",
        vmin=low if low < high else None,
        vmax=high if low < high else None,
        extent=(-0.5, leaves - 0.5, leaves - 0.5, -0.5),
        aspect="auto",
        interpolation="nearest",
    )
    figure.colorbar(image, cax=scale, label=METHODS[method].label, extend="both")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _draw_bars(axes: Axes, bars: list[tuple[str, np.ndarray]], cuts: list[np.ndarray]) -> None:
    axes.imshow(np.array([colours for _, colours in bars]), aspect="auto", interpolation="nearest")
    axes.set_xticks([])
    axes.set_yticks(range(len(bars)), [shortened(name) for name, _ in bars], fontsize=8)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    for row in range(len(bars)):
        axes.axhline(row + 0.5, color="white", linewidth=3 if row + 1 == len(cuts) else 1)
    for row, clusters in enumerate(cuts):
        number_clusters(axes, clusters, row, 1 / 50)


def _colours(trait: Trait, lines: int) -> tuple[np.ndarray, Key]:
    """Each sample's colour, white if unknown; and a key of at most so many lines."""
    known = ~np.isnan(trait.values)
    values, colours = trait.values[known], np.ones((len(known), 4))
    if not trait.levels:
        scale, low, high = colormaps["Purples"], values.min(), values.max()
        colours[known] = scale(0.2 + 0.8 * (values - low) / (high - low))
        steps = np.linspace(0, 1, 3)
        return colours, [(number(low + x * (high - low)), scale(0.2 + 0.8 * x)) for x in steps]
    counts, room = np.bincount(values.astype(int)), min(lines, len(_LEVELS))
    common = np.sort(np.argsort(-counts, kind="stable")[: room - (len(counts) > room)])
    palette = np.tile(_LEVELS[-1], (len(counts), 1))
    palette[common] = _LEVELS[: len(common)]
    colours[known] = palette[values.astype(int)]
    rest = [(f"{len(counts) - len(common)} others", _LEVELS[-1])] if len(counts) > room else []
    return colours, [(trait.levels[i], palette[i]) for i in common] + rest


def _draw_keys(axes: Axes, keys: list[tuple[str, Key]]) -> None:
    line, marks, colours = 0.0, [], []
    for name, key in keys:
        axes.text(0, line, shortened(name, 24), va="center", size=8, weight="bold")
        for label, colour in key:
            line += 1
            axes.text(0.11, line, shortened(label, 24), va="center", size=8)
            marks.append(line)
            colours.append(colour)
        line += 1.7
    axes.scatter([0.04] * len(marks), marks, s=55, c=colours, marker="s")
    axes.set(xlim=(0, 1), ylim=(max(line, 50), -1))
    axes.set_axis_off()

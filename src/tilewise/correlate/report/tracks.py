"""The bars above a heatmap, for groups, clusters and annotations, and their keys."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from tilewise.correlate.interpret.annotation import Annotation
from tilewise.correlate.report.colours import COLOURS, ink_on
from tilewise.report.figures import shortened
from tilewise.report.numerals import number

_CLUSTERS = to_rgba_array([*COLOURS])
# Unlike the clusters' colours, lest a level seem to belong to one. The last is for all the rest.
LEVELS = (
    *("#332288", "#ddcc77", "#44aa99", "#cc6677", "#88ccee", "#882255", "#999933"),
    *("#117733", "#ee99dd", "#222222", "#aaaaaa"),
)
_LEVELS = to_rgba_array([*LEVELS])

Key = list[tuple[str, np.ndarray]]


class Track(NamedTuple):
    name: str
    colours: np.ndarray  # Each sample's
    key: Key


def tracks_of(annotations: list[Annotation], lines: int) -> list[Track]:
    """Colour the annotations so that their keys together take at most so many lines."""
    return [Track(own.name, *_colours(own, lines // len(annotations) - 2)) for own in annotations]


def cluster_colours(clusters: np.ndarray) -> np.ndarray:
    """Return the colour of each of these clusters, which are counted from 0."""
    return np.asarray(_CLUSTERS[clusters % len(_CLUSTERS)])


def draw_bars(
    axes: Axes, bars: list[tuple[str, np.ndarray]], numbered: list[np.ndarray], gap_after: int = 0
) -> None:
    """The first bars are of the clusters in `numbered`. A wider gap may set some apart."""
    axes.imshow(np.array([colours for _, colours in bars]), aspect="auto", interpolation="none")
    for row, (name, _) in enumerate(bars):
        beside = axes.get_yaxis_transform()
        axes.text(-0.008, row, shortened(name), transform=beside, ha="right", va="center", size=8)
        axes.axhline(row + 0.5, color="white", linewidth=3 if row + 1 == gap_after else 1)
    for row, clusters in enumerate(numbered):
        edges = [0, *np.flatnonzero(np.diff(clusters)) + 1, len(clusters)]
        for start, stop in pairwise(edges):
            if stop - start > len(clusters) / 40:
                own, middle = clusters[start], (start + stop - 1) / 2
                style = {"c": ink_on(own), "size": 7, "weight": 700}
                axes.text(middle, row, str(own + 1), style, ha="center", va="center_baseline")
    axes.set_axis_off()


def draw_keys(axes: Axes, tracks: list[Track]) -> None:
    line, marks, colours = 0.0, [], []
    for name, _, key in tracks:
        axes.text(0, line, shortened(name, 24), va="center", size=8, weight="bold")
        for label, colour in key:
            line += 1
            axes.text(0.11, line, shortened(label, 24), va="center", size=8)
            marks.append(line)
            colours.append(colour)
        line += 1.7
    axes.scatter([0.04] * len(marks), marks, s=45, c=colours, marker="s")
    inches = axes.bbox.height / axes.figure.dpi
    axes.set(xlim=(0, 1), ylim=(max(line, 6 * inches), -1))
    axes.set_axis_off()


def _colours(annotation: Annotation, lines: int) -> tuple[np.ndarray, Key]:
    """Return each sample's colour, white if unknown, and a key of at most so many lines."""
    known = ~np.isnan(annotation.values)
    values, colours = annotation.values[known], np.ones((len(known), 4))
    if not annotation.levels:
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
    return colours, [(annotation.levels[i], palette[i]) for i in common] + rest

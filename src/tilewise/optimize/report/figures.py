"""Fronts, and how they improved."""

from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from tilewise.report.figures import drawing, shortened

_MOST_IN_LEGEND = 10


def draw_fronts(png: Path, fronts: dict[str, np.ndarray], labels: list[str]) -> None:
    """Draw each pair of up to three objectives, and parallel coordinates for more."""
    labels = [shortened(label, 45) for label in labels]
    with drawing(png, 9 if len(labels) > 2 else 6.5, 4 if len(labels) != 3 else 3.2) as figure:
        if len(labels) > 3:
            axes = figure.subplots()
            _parallel(axes, fronts, labels)
        else:
            pairs = [*combinations(range(len(labels)), 2)]
            for axes, (x, y) in zip(
                figure.subplots(1, len(pairs), squeeze=False)[0], pairs, strict=True
            ):
                for name, scores in fronts.items():
                    axes.scatter(scores[:, x], scores[:, y], s=16, alpha=0.7, lw=0, label=name)
                axes.set(xlabel=labels[x], ylabel=labels[y])
                axes.locator_params(steps=[1, 2, 5, 10])
        _legend(axes, len(fronts))


def draw_convergence(png: Path, curves: dict[str, dict[int, float]], label: str) -> None:
    with drawing(png, 6.5, 3.4) as figure:
        axes = figure.subplots()
        for name, curve in curves.items():
            axes.plot([*curve], [*curve.values()], marker=".", markersize=4, lw=1.2, label=name)
        axes.set(xlabel="Evaluations", ylabel=label, xlim=(0, None))
        _legend(axes, len(curves))


def _parallel(axes: Any, fronts: dict[str, np.ndarray], labels: list[str]) -> None:
    every = np.vstack([*fronts.values()])
    low, extent = every.min(axis=0), np.ptp(every, axis=0)
    for colour, (name, scores) in enumerate(fronts.items()):
        scaled = (scores - low) / np.where(extent > 0, extent, 1)
        for line in axes.plot(scaled.T, color=f"C{colour}", alpha=0.4, lw=0.7)[:1]:
            line.set_label(name)
    axes.set_xticks(range(len(labels)), labels, rotation=30, ha="right")
    axes.set_yticks([0, 1], ["best", "worst"])


def _legend(axes: Any, count: int) -> None:
    if 1 < count <= _MOST_IN_LEGEND:
        axes.legend(frameon=False)

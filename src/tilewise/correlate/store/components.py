"""Principal components as a table, whose headings say each one's share of the variance."""

from pathlib import Path

import numpy as np

from tilewise.correlate.interpret.components import Components
from tilewise.io.rounded import numbers, read_columns, write_columns


def write_components(path: Path, ids: list[str], components: Components) -> None:
    headings = (f"PC{i} ({share:.1%})" for i, share in enumerate(components.shares, start=1))
    scores = components.scores.round(6).T + 0.0  # Which is never -0
    write_columns(path, {"id": ids} | dict(zip(headings, scores, strict=True)))


def read_components(path: Path) -> Components:
    _, *columns = read_columns(path).items()
    shares = [float(heading.partition("(")[2].rstrip("%)")) / 100 for heading, _ in columns]
    return Components(np.array([numbers(cells) for _, cells in columns]).T, np.array(shares))

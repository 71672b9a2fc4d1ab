"""Figures in one style, with the same bytes in every run."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib import rc_context, rcdefaults, rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure


@contextmanager
def drawing(path: Path, width: float, height: float, *, arrange: bool = True) -> Iterator[Figure]:
    """Give a figure of a size in inches, and then save it, as PNG or as SVG with text as text.

    Without `arrange`, the caller places the axes, which spares a second drawing.
    """
    with rc_context(), warnings.catch_warnings():
        rcdefaults()  # Whatever a user's matplotlibrc says
        rcParams["text.parse_math"] = False  # A name with $ in it stays text.
        rcParams["font.size"] = 9
        rcParams["axes.spines.top"] = rcParams["axes.spines.right"] = False
        rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tilewise"})
        warnings.filterwarnings("ignore", "Glyph .* missing")  # It is drawn as a box.
        figure = Figure((width, height), dpi=130, layout="constrained" if arrange else None)
        yield figure
        if path.suffix == ".svg":
            figure.savefig(path, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
        else:
            options = {"compress_level": 3}
            figure.savefig(path, format="png", metadata={"Software": None}, pil_kwargs=options)


def placed(figure: Figure, x: float, y: float, across: float, up: float) -> Axes:
    """Add axes at a place that is given in inches."""
    width, height = figure.get_size_inches()
    return figure.add_axes((x / width, y / height, across / width, up / height))


def shortened(label: str, limit: int = 28) -> str:
    """A character that cannot be shown, which XML would not allow either, becomes a space."""
    label = "".join(character if character.isprintable() else " " for character in label)
    return label if len(label) <= limit else label[: limit - 1] + "…"

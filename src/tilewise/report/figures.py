"""Figures in one style, with the same bytes in every run."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib import rc_context, rcdefaults, rcParams
from matplotlib.figure import Figure


@contextmanager
def drawing(png: Path, width: float, height: float, *, arrange: bool = True) -> Iterator[Figure]:
    """Give a figure of a size in inches, and then save it.

    Without `arrange`, the caller places the axes, which spares a second drawing.
    """
    with rc_context(), warnings.catch_warnings():
        rcdefaults()  # Whatever a user's matplotlibrc says
        rcParams["text.parse_math"] = False  # A name with $ in it stays text.
        rcParams["font.size"] = 9
        rcParams["axes.spines.top"] = rcParams["axes.spines.right"] = False
        warnings.filterwarnings("ignore", "Glyph .* missing")  # It is drawn as a box.
        figure = Figure((width, height), dpi=130, layout="constrained" if arrange else None)
        yield figure
        figure.savefig(
            png, format="png", metadata={"Software": None}, pil_kwargs={"compress_level": 3}
        )


def shortened(label: str, limit: int = 28) -> str:
    return label if len(label) <= limit else label[: limit - 1] + "…"

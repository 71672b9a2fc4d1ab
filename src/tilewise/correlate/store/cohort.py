"""A job's blocks as the later steps see them: the values that are compared, and their names."""

import json
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from tilewise.correlate.prepare.submatrix import Submatrix
from tilewise.correlate.store.layout import Layout
from tilewise.io.blocks import Block


class Cohort:
    """The values are prepared, and the features are those that were chosen."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.layout = folder, Layout.read(folder)
        names = json.loads((folder / "names.json").read_text())
        self.samples: list[str] = names["samples"]
        self.features: list[str] = names["features"]
        self.studies: list[str] = names["studies"]  # Each sample's
        self.library_sizes: list[float] = names["library_sizes"]  # NaN for logs
        self.between: str = names["between"]
        self.ids: list[str] = names[self.between]  # The vectors'

    @cached_property
    def blocks(self) -> list[Block]:
        return [Block.open(*self.layout.paths(self.folder, i)) for i in range(self.layout.blocks)]

    def read(self, values: int) -> Iterator[Submatrix]:
        """Yield the whole matrix, about so many values at a time."""
        for block, span in zip(self.blocks, self.layout.spans, strict=True):
            for place, rows in block.placed_rows(values):
                if self.between == "samples":
                    yield Submatrix(rows, place, span)
                else:
                    yield Submatrix(rows.T, span, place)


def write_names(
    folder: Path,
    between: str,
    samples: list[str],
    features: list[str],
    studies: list[str],
    library_sizes: list[float],
) -> None:
    names = {"between": between, "samples": samples, "features": features, "studies": studies}
    (folder / "names.json").write_text(json.dumps(names | {"library_sizes": library_sizes}))

"""A job's blocks as the later steps see them: the values that are compared, and their names."""

import json
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from tilewise.correlate.prepare.submatrix import CACHED_VALUES, Submatrix
from tilewise.correlate.store.layout import Layout
from tilewise.io.blocks import Block

EMBEDDED = "annotations.tsv"  # What the input says about the vectors, beside `values.tsv`
PREPARATION = "preparation.json"  # There too: what was done to the values, for the report


class Names(NamedTuple):
    between: str
    samples: list[str]
    features: list[str]
    symbols: list[str]  # The features', or none at all
    studies: list[str]  # Each sample's
    library_sizes: list[float]  # NaN for logs
    annotations: dict[str, list[str]]  # What the inputs say of the samples
    preparation: dict[str, Any]  # The content of `preparation.json`

    def write(self, folder: Path) -> None:
        (folder / "names.json").write_text(json.dumps(self._asdict()))


class Cohort:
    """The values are prepared, and the features are those that were chosen."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.layout = folder, Layout.read(folder)
        self.names = names = Names(**json.loads((folder / "names.json").read_text()))
        self.between, self.samples, self.features = names.between, names.samples, names.features
        self.ids = self.samples if self.between == "samples" else self.features  # The vectors'

    @cached_property
    def symbols(self) -> dict[str, str]:
        """Return each feature's symbol. There are none if the input has no column of them."""
        return dict(zip(self.features, self.names.symbols, strict=False))

    @cached_property
    def blocks(self) -> list[Block]:
        return [Block.open(*self.layout.paths(self.folder, i)) for i in range(self.layout.blocks)]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.features), len(self.samples)

    def read(self, values: int = CACHED_VALUES) -> Iterator[Submatrix]:
        """Yield the whole matrix, about so many values at a time."""
        for block, span in zip(self.blocks, self.layout.spans, strict=True):
            for place, rows in block.placed_rows(values):
                if self.between == "samples":
                    yield Submatrix(rows, place, span)
                else:
                    yield Submatrix(rows.T, span, place)

"""A job's blocks as the later steps see them: the values that are compared, and their names."""

import json
from pathlib import Path

from tilewise.blocks import Block
from tilewise.correlate.layout import Layout, read_ids


class Cohort:
    """The values are transformed, and the features are those that were chosen."""

    def __init__(self, folder: Path) -> None:
        self.layout = Layout.read(folder)
        names = json.loads((folder / "names.json").read_text())
        self.samples: list[str] = names["samples"]
        self.features: list[str] = names["features"]
        self.studies: list[str] = names["studies"]  # Each sample's
        self.ids = read_ids(folder)  # The vectors': the samples, or the features
        self.blocks = [Block.open(folder / f"{i}.parquet") for i in range(self.layout.blocks)]

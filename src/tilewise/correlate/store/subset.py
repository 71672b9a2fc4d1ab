"""A parsed study, cut down to some of its samples."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tilewise.correlate.read.source import Source
from tilewise.correlate.store.study import ParsedBlock, Study
from tilewise.io.blocks import Block, BlockWriter


def subset_of(study: Study, kept: np.ndarray, folder: Path) -> Study:
    """Copy the samples that `kept` marks, so that no later step can see another."""
    if kept.all():
        return study
    in_columns, places = study.settings.samples_in == "columns", np.append(0, kept.cumsum())
    blocks, missing = [], 0
    for block in study.blocks:
        among = block.columns if in_columns else block.rows
        if not (own := kept[among]).any():
            continue
        path = folder.joinpath(*block.path.parts[-2:])  # Those of one part stay together.
        span = slice(int(places[among.start]), int(places[among.stop]))
        path.parent.mkdir(parents=True, exist_ok=True)
        rows, columns = (block.rows, span) if in_columns else (span, block.columns)
        with BlockWriter(path, columns.stop - columns.start) as writer:
            for place, values in Block.open(block.path).placed_rows():
                writer.append(values := values[:, own] if in_columns else values[own[place]])
                missing += int(np.isnan(values).sum())
        blocks.append(ParsedBlock(path, rows, columns, writer.digest))
    source = _Subset(study.source, np.flatnonzero(kept).tolist(), missing)
    return replace(study, source=source, blocks=blocks, amounts=study.amounts.among(kept))


class _Subset(Source):
    """It is described as the whole is, and its samples keep their places in the file."""

    def __init__(self, whole: Source, numbers: list[int], missing: int) -> None:
        super().__init__(whole.path, "columns")
        self._whole, self._numbers, self.missing = whole, numbers, missing
        self.row_ids, self.symbols = whole.features, whole.symbols
        self.column_ids = [whole.samples[i] for i in numbers]

    def place_of_sample(self, i: int) -> str:
        return self._whole.place_of_sample(self._numbers[i])

    def place_of_feature(self, i: int) -> str:
        return self._whole.place_of_feature(i)

    def describe(self) -> list[str]:
        return self._whole.describe()

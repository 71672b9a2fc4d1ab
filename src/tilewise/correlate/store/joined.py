"""Parsed studies seen as one matrix, and that matrix written as blocks of vectors."""

import os
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tilewise.correlate.measures.tiling import count_blocks, equal_spans
from tilewise.correlate.prepare.combat import Combat
from tilewise.correlate.prepare.join import match_features
from tilewise.correlate.prepare.submatrix import Submatrix
from tilewise.correlate.prepare.transforms import TRANSFORMS
from tilewise.correlate.store.layout import Layout
from tilewise.correlate.store.study import Study, as_slice, shifted
from tilewise.io.blocks import BlockWriter, write_block
from tilewise.runtime import fingerprint
from tilewise.runtime.errors import InputError


class _Written(NamedTuple):
    width: int
    paths: list[Path]
    digest: str


class Joined:
    """It has the samples of every study, and the features that they share in the first's order."""

    def __init__(self, studies: list[Study], threads: int) -> None:
        self.studies, sources = studies, [study.source for study in studies]
        self.settings = studies[0].settings
        self.samples = [sample for source in sources for sample in source.samples]
        edges = [0, *accumulate(len(source.samples) for source in sources)]
        self.spans = [slice(*span) for span in pairwise(edges)]  # Each study's samples
        self.places = match_features(sources)
        self.shared = [places >= 0 for places in self.places]
        # Each study is judged and scaled on all its own features, whatever the others are.
        fit = TRANSFORMS[self.settings.transform].fit
        self.preparations = [fit(s.samples(threads), s.amounts.largest) for s in studies]
        self.combat: Combat | None = None
        self._drop_filtered()

    @property
    def feature_count(self) -> int:
        return int(self.places[0].max()) + 1

    def keep(self, chosen: np.ndarray) -> None:
        """Drop the features that `chosen` does not mark."""
        numbers = np.append(np.where(chosen, chosen.cumsum() - 1, -1), -1)
        self.places = [numbers[places] for places in self.places]
        self.combat = self.combat and self.combat.among(chosen)

    def read(
        self, features: slice | None = None, samples: slice | None = None
    ) -> Iterator[Submatrix]:
        """Yield the prepared values of these features and samples, placed among those."""
        features = features or slice(0, self.feature_count)
        samples = samples or slice(0, len(self.samples))
        for study, span, places, how in zip(
            self.studies, self.spans, self.places, self.preparations, strict=True
        ):
            wanted = (features.start <= places) & (places < features.stop)
            for sub in study.read(wanted, shifted(samples, -span.start)):
                values = how.apply(sub.values, sub.samples) if how.apply else sub.values
                rows, columns = places[sub.features], shifted(sub.samples, span.start)
                if self.combat:
                    values = self.combat.apply(Submatrix(values, rows, columns))
                yield Submatrix(values, rows - features.start, shifted(columns, -samples.start))

    def write_blocks(self, folder: Path) -> Layout:
        """Write the blocks that are not on disk already, and name each after its values."""
        if self.settings.between == "samples":
            length = self.feature_count
            studies = [self._blocks_of_samples(i, folder) for i in range(len(self.studies))]
        else:
            length, studies = len(self.samples), [self._blocks_of_features(folder)]
        names, widths, files = [], [], []
        for study, blocks in zip(self.studies, studies, strict=False):
            for i, block in enumerate(blocks):
                # The study and the number tell apart two blocks of the same values.
                names.append(f"{fingerprint.of_text(f'{study.source.path} {block.digest}')}_{i}")
                widths.append(block.width)
                files.append([os.path.relpath(path, folder) for path in block.paths])
        has_gaps = any(study.source.missing for study in self.studies)
        return Layout(length, names, widths, files, has_gaps)

    def _drop_filtered(self) -> None:
        """Drop the features that no study of counts keeps. One that any keeps may mark it."""
        kept = [
            places[how.kept & (places >= 0)]
            for places, how in zip(self.places, self.preparations, strict=True)
            if how.kept is not None
        ]
        if kept:
            self.keep(np.isin(np.arange(self.feature_count), np.concatenate(kept)))
        if not self.feature_count:
            raise InputError(
                f"{' and '.join(str(study.source.path) for study in self.studies)}: none of the "
                "features that they share has enough counts; give every study the same kind of id"
            )

    def _blocks_of_samples(self, study: int, folder: Path) -> Iterator[_Written]:
        """Write one study's blocks. None spans two studies, so they stay when one is added."""
        own, length, parsed = self.spans[study], self.feature_count, self.studies[study].blocks
        if in_columns := self.studies[study].settings.vectors_in_columns:
            spans = [b.columns for b in parsed if b.path.parent == parsed[0].path.parent]
        else:
            spans = self._equal_spans(own.stop - own.start, length)
        for i, span in enumerate(spans):
            if in_columns and self._is_as_parsed(study):
                parts = [block for block in parsed if block.columns == span]
                paths, digest = [b.path for b in parts], "".join(b.digest for b in parts)
            else:
                paths = [folder / f"{study}-{i}.parquet"]
                digest = self._write_samples(study, shifted(span, own.start), paths[0])
            yield _Written(span.stop - span.start, paths, digest)

    def _write_samples(self, study: int, samples: slice, path: Path) -> str:
        """Values that arrive in the block's own order go straight through."""
        features, places = slice(0, self.feature_count), self.places[study]
        if self.studies[study].settings.vectors_in_columns and _is_rising(places[places >= 0]):
            with BlockWriter(path, samples.stop - samples.start) as writer:
                for sub in self.read(features, samples):
                    writer.append(sub.values)
            return writer.digest
        return write_block(path, self._load(features, samples))

    def _blocks_of_features(self, folder: Path) -> Iterator[_Written]:
        for i, span in enumerate(self._equal_spans(self.feature_count, len(self.samples))):
            path = folder / f"{i}.parquet"
            digest = write_block(path, self._load(span, slice(0, len(self.samples))).T)
            yield _Written(span.stop - span.start, [path], digest)

    def _equal_spans(self, vectors: int, length: int) -> list[slice]:
        blocks = count_blocks(self.settings.blocks, vectors, length, self.settings.is_network)
        return equal_spans(vectors, blocks)

    def _is_as_parsed(self, study: int) -> bool:
        places, how = self.places[study], self.preparations[study]
        return not (how.apply or self.combat) and bool((places == np.arange(len(places))).all())

    def _load(self, features: slice, samples: slice) -> np.ndarray:
        """Load these values, laid out as the files are, so that they arrive by plain copies."""
        shape = features.stop - features.start, samples.stop - samples.start
        values = np.empty(shape, order="F" if self.settings.samples_in == "rows" else "C")
        for sub in self.read(features, samples):
            values[as_slice(np.asarray(sub.features)), sub.samples] = sub.values
        return values


def _is_rising(numbers: np.ndarray) -> bool:
    return bool((np.diff(numbers) > 0).all())

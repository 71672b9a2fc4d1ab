"""Parsed studies seen as one matrix, and that matrix written as blocks of vectors."""

import os
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tilewise.correlate.measures.tiling import count_blocks, equal_spans
from tilewise.correlate.prepare.join import match_features
from tilewise.correlate.prepare.submatrix import Submatrix
from tilewise.correlate.prepare.transforms import TRANSFORMS, sample_totals
from tilewise.correlate.store.layout import Layout
from tilewise.correlate.store.study import Study, as_slice, shifted
from tilewise.io.blocks import write_block
from tilewise.runtime import fingerprint
from tilewise.runtime.errors import InputError, quoted


class _Written(NamedTuple):
    width: int
    paths: list[Path]
    digest: str


class Joined:
    """It has the samples of every study, and the features that they share in the first's order."""

    def __init__(self, studies: list[Study]) -> None:
        self.studies, sources = studies, [study.source for study in studies]
        self.settings = studies[0].settings
        self.samples = [sample for source in sources for sample in source.samples]
        edges = [0, *accumulate(len(source.samples) for source in sources)]
        self.spans = [slice(*span) for span in pairwise(edges)]  # Each study's samples
        self.places = match_features(sources)
        per_million = TRANSFORMS[self.settings.transform].per_million
        self._totals = [_totals(study) if per_million else None for study in studies]

    @property
    def feature_count(self) -> int:
        return int(self.places[0].max()) + 1

    def keep(self, chosen: np.ndarray) -> None:
        """Drop the features that `chosen` does not mark."""
        numbers = np.append(np.where(chosen, chosen.cumsum() - 1, -1), -1)
        self.places = [numbers[places] for places in self.places]

    def read(
        self, features: slice | None = None, samples: slice | None = None
    ) -> Iterator[Submatrix]:
        """Yield the transformed values of these features and samples, placed among those."""
        features = features or slice(0, self.feature_count)
        samples = samples or slice(0, len(self.samples))
        transform = TRANSFORMS[self.settings.transform]
        for study, span, places, totals in zip(
            self.studies, self.spans, self.places, self._totals, strict=True
        ):
            wanted = (features.start <= places) & (places < features.stop)
            for sub in study.read(wanted, shifted(samples, -span.start)):
                values = sub.values
                if totals is not None:
                    values = transform.apply(values / totals[sub.samples] * 1e6)
                at = shifted(sub.samples, span.start - samples.start)
                yield Submatrix(values, places[sub.features] - features.start, at)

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
        has_gaps = any(study.source.rows.missing for study in self.studies)
        return Layout(length, names, widths, files, has_gaps)

    def _blocks_of_samples(self, study: int, folder: Path) -> Iterator[_Written]:
        """Write one study's blocks. None spans two studies, so they stay when one is added."""
        own, length, parsed = self.spans[study], self.feature_count, self.studies[study].blocks
        if self.settings.vectors_in_columns:
            spans = [b.columns for b in parsed if b.path.parent == parsed[0].path.parent]
        else:
            spans = self._equal_spans(own.stop - own.start, length)
        for i, span in enumerate(spans):
            if self.settings.vectors_in_columns and self._is_as_parsed(study):
                parts = [block for block in parsed if block.columns == span]
                paths, digest = [b.path for b in parts], "".join(b.digest for b in parts)
            else:
                paths = [folder / f"{study}-{i}.parquet"]
                digest = write_block(
                    paths[0], self._load(slice(0, length), shifted(span, own.start))
                )
            yield _Written(span.stop - span.start, paths, digest)

    def _blocks_of_features(self, folder: Path) -> Iterator[_Written]:
        for i, span in enumerate(self._equal_spans(self.feature_count, len(self.samples))):
            path = folder / f"{i}.parquet"
            digest = write_block(path, self._load(span, slice(0, len(self.samples))).T)
            yield _Written(span.stop - span.start, [path], digest)

    def _equal_spans(self, vectors: int, length: int) -> list[slice]:
        blocks = count_blocks(self.settings.blocks, vectors, length, self.settings.is_network)
        return equal_spans(vectors, blocks)

    def _is_as_parsed(self, study: int) -> bool:
        places = self.places[study]
        return self._totals[study] is None and bool((places == np.arange(len(places))).all())

    def _load(self, features: slice, samples: slice) -> np.ndarray:
        """Load these values, laid out as the files are, so that they arrive by plain copies."""
        shape = features.stop - features.start, samples.stop - samples.start
        values = np.empty(shape, order="F" if self.settings.samples_in == "rows" else "C")
        for sub in self.read(features, samples):
            values[as_slice(np.asarray(sub.features)), sub.samples] = sub.values
        return values


def _totals(study: Study) -> np.ndarray:
    """Sum each sample over all of its study's features, since a library's size is its own."""
    source, samples = study.source, len(study.source.samples)
    everything = study.read(np.ones(len(source.features), bool), slice(0, samples))
    totals = sample_totals(everything, samples)
    if not totals.all():
        empty = int(totals.argmin())
        raise InputError(
            f"{source.place_of_sample(empty)}: transform {study.settings.transform} cannot take "
            f"sample {quoted(source.samples[empty])}, whose counts sum to 0; remove the sample"
        )
    return totals

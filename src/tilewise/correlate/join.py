"""Studies side by side as one matrix: all their samples, and the features that they share."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from tilewise.correlate.expression import Expression
from tilewise.correlate.parse import Study
from tilewise.correlate.pieces import Band
from tilewise.correlate.transforms import TRANSFORMS, sample_totals
from tilewise.errors import InputError, counted, quoted, some


class Joined:
    """The features are in the first study's order."""

    def __init__(self, studies: list[Study]) -> None:
        self.studies, sources = studies, [study.source for study in studies]
        self.settings = sources[0].settings
        self.samples = [sample for source in sources for sample in source.samples]
        edges = [0, *accumulate(len(source.samples) for source in sources)]
        self.spans = [slice(*span) for span in pairwise(edges)]  # Each study's samples
        # For each study, the number that each of its features has here, or -1
        self.places = _match(sources) if sources[1:] else [np.arange(len(sources[0].features))]
        per_million = TRANSFORMS[self.settings.transform].per_million
        self._totals = [_totals(study) if per_million else None for study in studies]

    @property
    def feature_count(self) -> int:
        return int(self.places[0].max()) + 1

    def keep(self, chosen: np.ndarray) -> None:
        numbers = np.append(np.where(chosen, chosen.cumsum() - 1, -1), -1)
        self.places = [numbers[places] for places in self.places]

    def is_as_parsed(self, study: int) -> bool:
        places = self.places[study]
        return self._totals[study] is None and bool((places == np.arange(len(places))).all())

    def bands(self, features: slice | None = None, samples: slice | None = None) -> Iterator[Band]:
        """The transformed values in a window, placed within that window."""
        features = features or slice(0, self.feature_count)
        samples = samples or slice(0, len(self.samples))
        transform = TRANSFORMS[self.settings.transform]
        for study, span, places, totals in zip(
            self.studies, self.spans, self.places, self._totals, strict=True
        ):
            wanted = (features.start <= places) & (places < features.stop)
            for band in _bands(study, wanted, _shifted(samples, -span.start)):
                values = band.values
                if totals is not None:
                    values = transform.apply(values / totals[band.samples] * 1e6)
                at = _shifted(band.samples, span.start - samples.start)
                yield Band(values, places[band.features] - features.start, at)

    def take(self, features: slice, samples: slice) -> np.ndarray:
        """A window in memory, laid out as the files are, so that it fills by plain copies."""
        shape = features.stop - features.start, samples.stop - samples.start
        window = np.empty(shape, order="F" if self.settings.samples_in == "rows" else "C")
        for band in self.bands(features, samples):
            window[_as_slice(np.asarray(band.features)), band.samples] = band.values
        return window


def study_names(paths: list[Path]) -> list[str]:
    """The files' names without their suffixes, or as much more as tells them apart."""
    options = (
        [path.name.partition(".")[0] for path in paths],
        [path.name for path in paths],
    )
    distinct = (names for names in options if all(names) and len(set(names)) == len(names))
    return next(distinct, list(map(str, paths)))


def _bands(study: Study, wanted: np.ndarray, samples: slice) -> Iterator[Band]:
    """Of the `wanted` features and these samples, placed within the study."""
    in_rows = study.source.settings.samples_in == "rows"
    for piece in study.pieces:
        features, among = (piece.columns, piece.rows) if in_rows else (piece.rows, piece.columns)
        if not (wanted[features].any() and _overlap(among, samples)):
            continue
        for rows, slab in piece.slabs():
            band = Band(slab.T, features, rows) if in_rows else Band(slab, rows, among)
            both, found = _overlap(band.samples, samples), np.flatnonzero(wanted[band.features])
            if both and len(found):
                values = band.values[_as_slice(found), _shifted(both, -band.samples.start)]
                first = features.start if in_rows else rows.start
                yield replace(band, values=values, features=first + found, samples=both)


def _overlap(a: slice, b: slice) -> slice | None:
    start, stop = max(a.start, b.start), min(a.stop, b.stop)
    return slice(start, stop) if start < stop else None


def _shifted(span: slice, by: int) -> slice:
    return slice(span.start + by, span.stop + by)


def _as_slice(indices: np.ndarray) -> slice | np.ndarray:
    return slice(indices[0], indices[-1] + 1) if (np.diff(indices) == 1).all() else indices


def _totals(study: Study) -> np.ndarray:
    """Over all of the study's features, shared or not: a library's size is its own."""
    source, samples = study.source, len(study.source.samples)
    everything = _bands(study, np.ones(len(source.features), bool), slice(0, samples))
    totals = sample_totals(everything, samples)
    if not totals.all():
        empty = int(totals.argmin())
        raise InputError(
            f"{source.place_of_sample(empty)}: transform {source.settings.transform} cannot take "
            f"sample {quoted(source.samples[empty])}, whose counts sum to 0; remove the sample"
        )
    return totals


def _match(sources: list[Expression]) -> list[np.ndarray]:
    _check_samples_differ(sources)
    shared = set(sources[0].features)
    for i, source in enumerate(sources):
        _check_features_differ(source)
        if shared.isdisjoint(source.features):
            raise InputError(
                f"{source.path}: none of its feature ids, such as {quoted(source.features[0])}, is "
                f"among those of {' and '.join(str(other.path) for other in sources[:i])}, such as "
                f"{quoted(min(shared))}; give every study the same kind of id, and check samples_in"
            )
        shared.intersection_update(source.features)
    numbers = {name: i for i, name in enumerate(filter(shared.__contains__, sources[0].features))}
    return [np.array([numbers.get(name, -1) for name in source.features]) for source in sources]


def _check_samples_differ(sources: list[Expression]) -> None:
    owners: dict[str, Path] = {}
    for source in sources:
        if clashes := [i for i, name in enumerate(source.samples) if name in owners]:
            names = [source.samples[i] for i in clashes]
            raise InputError(
                f"{source.place_of_sample(clashes[0])}: {counted(len(names), 'sample name')} "
                f"({some(list(map(quoted, names)))}) already in an earlier study, "
                f"{owners[names[0]]}; rename them, such as by a prefix for each study"
            )
        owners |= dict.fromkeys(source.samples, source.path)


def _check_features_differ(source: Expression) -> None:
    if repeated := [name for name, count in Counter(source.features).items() if count > 1]:
        second = source.features.index(repeated[0], source.features.index(repeated[0]) + 1)
        raise InputError(
            f"{source.place_of_feature(second)}: studies are joined on feature id, but this one "
            f"repeats {some(list(map(quoted, repeated)))}; keep one of each, or set id_column"
        )

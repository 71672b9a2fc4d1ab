"""Joining studies: all their samples, side by side, on the features that they share."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from tilewise.runtime.errors import InputError, counted, quoted, some


class Labelled(Protocol):
    """A study has names for its samples and features, and can say where each stands in its file."""

    path: Path

    @property
    def samples(self) -> list[str]: ...

    @property
    def features(self) -> list[str]: ...

    def place_of_sample(self, i: int) -> str: ...

    def place_of_feature(self, i: int) -> str: ...


def match_features(sources: Sequence[Labelled]) -> list[np.ndarray]:
    """Return, for each study, the number of each feature in the join, or -1 if it is left out.

    The shared features are in the first study's order.
    """
    if len(sources) == 1:
        return [np.arange(len(sources[0].features))]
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


def study_names(paths: list[Path]) -> list[str]:
    """Name the studies by their files without the suffixes, or by as much as tells them apart."""
    options = (
        [(path.parent if "*" in path.name else path).name.partition(".")[0] for path in paths],
        [path.name for path in paths],
    )
    distinct = (names for names in options if all(names) and len(set(names)) == len(names))
    return next(distinct, list(map(str, paths)))


def _check_samples_differ(sources: Sequence[Labelled]) -> None:
    owners: dict[str, Path] = {}
    for source in sources:
        if clashes := [i for i, name in enumerate(source.samples) if name in owners]:
            names = [source.samples[i] for i in clashes]
            raise InputError(
                f"{source.place_of_sample(clashes[0])}: {counted(len(names), 'sample name')} "
                f"({some(list(map(quoted, names)))}) already in an earlier study, "
                f"{owners[names[0]]}; rename them, such as by a prefix for each study or, if "
                "each file is one sample, give their folder or a pattern"
            )
        owners |= dict.fromkeys(source.samples, source.path)


def _check_features_differ(source: Labelled) -> None:
    if repeated := [name for name, count in Counter(source.features).items() if count > 1]:
        second = source.features.index(repeated[0], source.features.index(repeated[0]) + 1)
        raise InputError(
            f"{source.place_of_feature(second)}: studies are joined on feature id, but this one "
            f"repeats {some(list(map(quoted, repeated)))}; keep one of each, or set id_column"
        )

"""A job's groups as the page and the terminal show them, beside the annotations."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from tilewise.correlate.groups.evidence import UNSURE, Groups
from tilewise.correlate.interpret.annotation import Annotation
from tilewise.correlate.interpret.associations import Association, associate_all, most_telling
from tilewise.correlate.interpret.confounding import Confounder, confounders
from tilewise.correlate.store.groups import read_groups
from tilewise.io.rounded import read_cells


class Member(NamedTuple):
    name: str
    group: int
    confidence: float
    x: float  # On the map, whose longer side runs from -1 to 1
    y: float


@dataclass(frozen=True)
class ShownGroups:
    path: Path
    ids: list[str]
    found: Groups
    annotations: list[Annotation]
    seed: int

    @classmethod
    def read(cls, path: Path, annotations: list[Annotation], seed: int) -> Self:
        ids, found = read_groups(path)
        return cls(path, ids, found, annotations, seed)

    @cached_property
    def tested(self) -> list[Association]:
        """List the tests at every k."""
        return associate_all(self.annotations, self.found.splits, self.seed)

    def most_related(self) -> list[Annotation]:
        """Rank the annotations by the chosen groups alone."""
        tests = associate_all(self.annotations, {self.found.k: self.found.groups}, self.seed)
        return [test.annotation for test in most_telling(tests, self.found.k)]

    @cached_property
    def telling(self) -> list[Association]:
        return most_telling(self.tested, self.found.k)

    @property
    def confounders(self) -> list[Confounder]:
        return confounders(self.tested, self.found.k)

    @property
    def related(self) -> list[Association]:
        """List the significant associations that get no warning, those at the chosen k first."""
        warned = {confounder.name for confounder in self.confounders}
        found = [t for t in self.telling if t.is_significant and t.annotation.name not in warned]
        return sorted(found, key=lambda test: test.k != self.found.k)

    @cached_property
    def members(self) -> list[Member]:
        """List every sample, the least confident first."""
        found = self.found
        low, high = np.fmin.reduce(found.places), np.fmax.reduce(found.places)
        places = (2 * found.places - low - high) / max((high - low).max(), 1e-3)
        columns = (found.groups + 1).tolist(), found.confidence.tolist(), *places.T.tolist()
        return sorted(map(Member, self.ids, *columns), key=lambda member: member.confidence)

    @property
    def unsure(self) -> list[Member]:
        return [member for member in self.members if member.confidence < UNSURE]

    @property
    def mapped(self) -> list[Member]:
        return [member for member in self.members if not np.isnan(member.x)]

    @cached_property
    def markers(self) -> list[dict[str, str]]:
        return read_cells(self.path.with_suffix("") / "top_markers.tsv")

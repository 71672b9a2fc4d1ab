"""One tree as the page shows it: at its suggested cut, beside the annotations."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from tilewise.correlate.report.association import Association, associate
from tilewise.correlate.report.columns import numbers, read_columns, read_cuts
from tilewise.correlate.report.evidence import UNSURE, Evidence, suggest
from tilewise.correlate.report.statistics import q_values
from tilewise.correlate.report.traits import Trait


@dataclass(frozen=True)
class Grouping:
    folder: Path
    ids: list[str]
    cuts: dict[int, np.ndarray]
    evidence: list[Evidence]  # Empty if no cut could be assessed
    k: int  # 0 if there is no cut to show
    associations: list[Association]

    @classmethod
    def read(cls, folder: Path, traits: list[Trait], seed: int) -> Self:
        ids, cuts = read_cuts(folder / "clusters.tsv")
        evidence = Evidence.read(folder / "choice.tsv")
        k = suggest(evidence).k if evidence else min(cuts, default=0)
        associations = [associate(trait, cuts[k], seed) for trait in traits if k]
        return cls(folder, ids, cuts, evidence, k, associations)

    @property
    def method(self) -> str:
        return self.folder.parent.name

    @property
    def linkage(self) -> str:
        return self.folder.name

    @property
    def name(self) -> str:
        return f"{self.method}, {self.linkage}"

    @property
    def chosen(self) -> Evidence | None:
        return suggest(self.evidence) if self.evidence else None

    @property
    def support(self) -> str:
        return self.chosen.support if self.chosen else "none"

    @property
    def sizes(self) -> list[int]:
        return np.bincount(self.cuts[self.k]).tolist()

    @property
    def strays(self) -> list[int]:
        """The clusters that are too small to count as groups, numbered from 1."""
        if not self.chosen:
            return []
        smallest_first = np.argsort(self.sizes, kind="stable") + 1
        return sorted(smallest_first[: self.k - self.chosen.groups].tolist())

    @cached_property
    def tested(self) -> list[tuple[Association, float]]:
        """Each association with its q-value among them."""
        q = q_values(np.array([found.p_value for found in self.associations]))
        return list(zip(self.associations, q.tolist(), strict=True))

    @property
    def with_study(self) -> Association | None:
        """The association with the study, if it is enough to matter."""
        studies = (found for found in self.associations if found.trait.is_study)
        return next((s for s in studies if s.p_value <= 0.05 and s.strength >= 0.4), None)

    @property
    def relation_to_study(self) -> str:
        """With more clusters than studies, some of the split is within a study."""
        found = self.with_study
        if not found or found.strength < 0.8:
            return "partly follow"
        return "merely follow" if self.k <= len(found.rows) else "follow, and divide further,"

    @cached_property
    def members(self) -> list[tuple[str, int, float, float]]:
        """Id, cluster, confidence and silhouette, the least confident first."""
        table = read_columns(self.folder / "confidence.tsv")
        sure, widths = (
            numbers(table[f"{name}_k{self.k}"]) for name in ("confidence", "silhouette")
        )
        clusters = (self.cuts[self.k] + 1).tolist()
        return [(self.ids[i], clusters[i], sure[i], widths[i]) for i in np.lexsort([widths, sure])]

    @property
    def unsure(self) -> list[tuple[str, int, float, float]]:
        return [member for member in self.members if member[2] < UNSURE]

    def rows(self, file: str) -> list[dict[str, str]]:
        """Those for the cut that is shown, from one of the tree's tables."""
        table = read_columns(self.folder / file)
        rows = (dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True))
        return [row for row in rows if row["k"] == str(self.k)]

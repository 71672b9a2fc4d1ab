"""One tree as the page shows it: at its suggested cut, beside the annotations."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from tilewise.correlate.cluster.evidence import UNSURE, Evidence, suggest
from tilewise.correlate.interpret.associations import Association
from tilewise.correlate.store.cuts import read_cuts, read_evidence
from tilewise.io.rounded import numbers, read_columns


@dataclass(frozen=True)
class Grouping:
    folder: Path
    ids: list[str]
    cuts: dict[int, np.ndarray]
    evidence: list[Evidence]  # Empty if no cut could be assessed
    k: int  # 0 if there is no cut to show
    tested: list[tuple[Association, float]]  # Each with its q-value

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read a tree's results, which have no associations yet."""
        ids, cuts = read_cuts(folder / "clusters.tsv")
        evidence = read_evidence(folder / "choice.tsv")
        k = suggest(evidence).k if evidence else min(cuts, default=0)
        return cls(folder, ids, cuts, evidence, k, [])

    @property
    def associations(self) -> list[Association]:
        return [found for found, _ in self.tested]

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
        """List the clusters that are too small to count as groups, numbered from 1."""
        if not self.chosen:
            return []
        smallest_first = np.argsort(self.sizes, kind="stable") + 1
        return sorted(smallest_first[: self.k - self.chosen.groups].tolist())

    @property
    def with_study(self) -> Association | None:
        """Return the association with the study, if it is enough to matter."""
        studies = (found for found in self.associations if found.annotation.is_study)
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
        """List each id with its cluster, confidence and silhouette, the least confident first."""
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
        """Read the rows for the cut that is shown from one of the tree's tables."""
        table = read_columns(self.folder / file)
        rows = (dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True))
        return [row for row in rows if row["k"] == str(self.k)]

"""One tree as the page shows it: at the cut that best matches the groups."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from tilewise.correlate.cluster.evidence import UNSURE, CutEvidence, closest
from tilewise.correlate.interpret.annotation import Annotation
from tilewise.correlate.interpret.associations import Association, associate_all, most_telling
from tilewise.correlate.store.cuts import read_cuts
from tilewise.io.rounded import numbers, read_cells, read_columns, read_rows


@dataclass(frozen=True)
class ShownTree:
    folder: Path
    ids: list[str]
    cuts: dict[int, np.ndarray]
    evidence: list[CutEvidence]  # Empty if no cut could be assessed
    tested: list[Association]  # At every k

    @classmethod
    def read(cls, folder: Path, annotations: list[Annotation], seed: int) -> Self:
        ids, cuts = read_cuts(folder / "clusters.tsv")
        evidence = read_rows(folder / "choice.tsv", CutEvidence)
        return cls(folder, ids, cuts, evidence, associate_all(annotations, cuts, seed))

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
    def k(self) -> int:
        """Return the number of clusters that is shown, or 0 if there is no cut to show."""
        return closest(self.evidence).k if self.evidence else min(self.cuts, default=0)

    @property
    def support(self) -> str:
        return closest(self.evidence).support if self.evidence else "none"

    @property
    def agreement(self) -> float:
        return closest(self.evidence).agreement if self.evidence else 0

    @property
    def sizes(self) -> list[int]:
        return np.bincount(self.cuts[self.k]).tolist()

    @property
    def telling(self) -> list[Association]:
        return most_telling(self.tested, self.k)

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
        return [row for row in read_cells(self.folder / file) if row["k"] == str(self.k)]

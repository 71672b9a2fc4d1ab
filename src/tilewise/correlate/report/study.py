"""All that the page and its figures show about a job's groups, read from the job's results."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from tilewise.correlate.interpret.prognosis import Prognosis
from tilewise.correlate.read.annotations import Annotations, annotate
from tilewise.correlate.read.outcomes import read_outcomes
from tilewise.correlate.read.settings import SurvivalSettings
from tilewise.correlate.report.groups import ShownGroups
from tilewise.correlate.store.cohort import PREPARATION
from tilewise.io.rounded import read_cells, read_columns


@dataclass(frozen=True)
class ReportSettings:
    name: str
    between: str
    methods: list[str]
    linkages: list[str]
    resamples: int
    seed: int
    gene_sets: list[str] = field(default_factory=list)  # The files' names
    cohorts: list[str] = field(default_factory=list)  # Those that are assigned


class ShownCohort(NamedTuple):
    name: str
    groups: list[str]  # Each sample's, or NA
    lines: list[str]


@dataclass(frozen=True)
class ShownStudy:
    folder: Path
    known: Annotations
    groups: ShownGroups
    preparation: dict[str, Any]
    prognosis: Prognosis | None

    @classmethod
    def read(
        cls, values: Path, groups: Path, files: list[Path], survival: SurvivalSettings, seed: int
    ) -> Self:
        known = annotate(values, files, survival)
        preparation = json.loads(values.with_name(PREPARATION).read_text())
        batch = (preparation["correction"] or {}).get("column")
        known.usable = [
            replace(a, is_technical=a.is_technical or a.name == batch) for a in known.usable
        ]
        shown = ShownGroups.read(groups, known.usable, seed)
        outcomes = read_outcomes(known, survival, (found := shown.found).confidence)
        prognosis = outcomes and Prognosis.of(outcomes, found.splits, found.groups)
        return cls(values.parent, known, shown, preparation, prognosis)

    def enriched(self) -> list[dict[str, str]]:
        return read_cells(self.folder / "groups/top_sets.tsv")

    def lines(self, name: str) -> list[str]:
        return (self.folder / name).read_text("utf-8").splitlines()

    def cohort(self, name: str) -> ShownCohort:
        groups = read_columns(self.folder / f"assigned/{name}.tsv")["group"]
        return ShownCohort(name, groups, self.lines(f"assigned/{name}.txt"))

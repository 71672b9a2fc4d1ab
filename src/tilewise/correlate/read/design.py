"""What the annotations decide before anything is computed: the samples, and their batches."""

import re
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tilewise.correlate.interpret.annotation import Annotation
from tilewise.correlate.interpret.confounding import lost_with
from tilewise.correlate.prepare.combat import inseparable
from tilewise.correlate.read.annotations import Annotations, read_annotations
from tilewise.correlate.read.settings import DesignSettings
from tilewise.runtime.errors import InputError, counted, located, quoted, some


class Listed(NamedTuple):
    """This is what the inputs say of their samples."""

    samples: list[str]
    studies: list[str]
    embedded: dict[str, list[str]]

    def among(self, kept: list[bool]) -> "Listed":
        embedded = {name: [*compress(cells, kept)] for name, cells in self.embedded.items()}
        return Listed([*compress(self.samples, kept)], [*compress(self.studies, kept)], embedded)


@dataclass
class Design:
    kept: list[bool]
    choice: str = ""  # What the kept samples have, in words
    batch: str = ""  # The annotation that gives the batches
    batches: list[str] = field(default_factory=list)  # Each kept sample's
    keep: list[str] = field(default_factory=list)
    covariates: list[list[float]] = field(default_factory=list)  # The terms of `keep`


def read_design(listed: Listed, settings: DesignSettings) -> Design:
    design = Design([True] * len(listed.samples))
    if not (settings.samples or settings.batch):
        return design
    path = Path(settings.annotations) if settings.annotations else None
    known = read_annotations(path, listed.samples, listed.studies, embedded=listed.embedded)
    if settings.samples:
        with located(f"{known.source}, for `samples`, "):
            design.kept, design.choice = _choose(known, listed, settings)
        listed = listed.among(design.kept)
        known = read_annotations(path, listed.samples, listed.studies, embedded=listed.embedded)
    if batch := settings.batch:
        with located(f"{known.source}, for `batch`, "):
            batches = _complete(known.covariate(batch["column"], as_levels=True), known)
            keep = [_complete(known.covariate(name), known) for name in batch["keep"]]
            _check(batches, keep, [] if batch["regardless"] else known.usable)
        design.batch, design.keep = batches.name, [covariate.name for covariate in keep]
        design.batches = [batches.levels[int(value)] for value in batches.values]
        design.covariates = [x.tolist() for covariate in keep for x in covariate.terms().values()]
    return design


def _choose(known: Annotations, listed: Listed, settings: DesignSettings) -> tuple[list[bool], str]:
    kept, words = np.ones(len(listed.samples), bool), []
    for name, values in settings.samples.items():
        column = known.column(name)
        kept &= (has := column.has(values))
        levels = dict.fromkeys(map(quoted, sorted(compress(column.cells, has))))
        words.append(f"{quoted(column.name)} is {' or '.join(levels)}")
    if kept.sum() < 2:
        raise InputError(f"only {counted(int(kept.sum()), 'sample')} would stay; allow more values")
    if emptied := sorted({*listed.studies} - {*compress(listed.studies, kept)}):
        raise InputError(f"no sample of {quoted(emptied[0])} would stay; take it out of `input`")
    return kept.tolist(), " and ".join(words)


def _complete(annotation: Annotation, known: Annotations) -> Annotation:
    if lacking := [*map(quoted, compress(known.ids, np.isnan(annotation.values)))]:
        raise InputError(
            f"column {quoted(annotation.name)}: it has no value for {some(lacking, limit=3)}; "
            "fill that in, or leave such samples out with `samples`"
        )
    return annotation


def _check(batch: Annotation, keep: list[Annotation], others: list[Annotation]) -> None:
    name, batches = quoted(batch.name), batch.values.astype(int)
    if len(batch.levels) in (1, len(batches)):
        raise InputError(
            f"column {name}: {'no two' if batch.levels[1:] else 'all'} samples are in one batch; "
            "name another column, or remove `batch`"
        )
    if (i := inseparable(batches, [covariate.matrix() for covariate in keep])) is not None:
        raise InputError(
            f"column {name}: the batches cannot be told from {quoted(keep[i].name)}, so removing "
            "one would remove the other; remove `batch`, or study a subset with `samples`"
        )
    if lost := lost_with(batch, keep, others):
        names = [test.annotation.name for test in lost]
        wider = [*keep]
        for test in lost[:3]:
            is_complete = not np.isnan(test.annotation.values).any()
            terms = [own.matrix() for own in [*wider, test.annotation] if is_complete]
            wider += [test.annotation] * (is_complete and inseparable(batches, terms) is None)
        kept = ", ".join(_in_yaml(covariate.name) for covariate in wider)
        remedy = f"keep: [{kept}] to protect that, or " * (len(wider) > len(keep))
        raise InputError(
            f"column {name}: the batches go with {some([*map(quoted, names)], limit=3)} (strength "
            f"{lost[0].strength:.2f} of 1), which the correction would remove too; under `batch`, "
            f"set {remedy}regardless: true to go on without"
        )


def _in_yaml(name: str) -> str:
    return name if re.fullmatch(r"[^\W\d][\w. ]*", name) else quoted(name)

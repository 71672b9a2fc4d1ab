"""Place each sample of another cohort in the groups that were found."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tilewise.correlate.cluster.partitions import indicators
from tilewise.correlate.interpret.assignment import NONE, assign, check_shared, features_to_use
from tilewise.correlate.interpret.spellings import find_features
from tilewise.correlate.prepare.sums import Sums, take_rows
from tilewise.correlate.store.cohort import Cohort
from tilewise.correlate.store.groups import read_groups
from tilewise.correlate.store.settings import SplitSettings
from tilewise.correlate.store.study import Study
from tilewise.io.tsv import write_lines, write_tsv
from tilewise.runtime.atomic import scratch_folder
from tilewise.runtime.errors import InputError, counted, located
from tilewise.runtime.job import run


def assign_cohort(
    blocks: Path,
    groups: Path,
    matrix: Path,
    settings: SplitSettings,
    assigned: Path,
    description: Path,
    threads: int,
) -> None:
    cohort, (_, found) = Cohort(blocks), read_groups(groups)
    with scratch_folder(scratch := blocks.with_name(f"assigning {assigned.stem}")):
        study, places = _read(matrix, settings, cohort, scratch, threads)
        source = study.source
        with located(f"{matrix}: "):
            check_shared(places, cohort.features, source.features)
        sums = Sums.of(cohort.read(), len(places), indicators(found.groups))
        rows = features_to_use(sums, places >= 0)
        theirs, repeats = np.unique(places[rows], return_inverse=True)
        shape = len(source.features), len(source.samples)
        read = study.read(np.isin(np.arange(shape[0]), theirs), slice(0, shape[1]))
        new = take_rows(read, theirs, shape)[repeats]
    own, confidence = assign(take_rows(cohort.read(), rows, cohort.shape), found.groups, new)
    cells = [
        ("NA", "NA") if group == NONE else (group + 1, round(sure, 4))
        for group, sure in zip(own.tolist(), confidence.tolist(), strict=True)
    ]
    rows_out = ((name, *pair) for name, pair in zip(source.samples, cells, strict=True))
    write_tsv(assigned, ["id", "group", "confidence"], rows_out)
    shared = f"{np.count_nonzero(places >= 0):,} of the {counted(len(places), 'feature')}"
    write_lines(description, [*source.describe(), f"{matrix} has {shared}"])


def _read(
    matrix: Path, settings: SplitSettings, cohort: Cohort, folder: Path, threads: int
) -> tuple[Study, np.ndarray]:
    """Return the other cohort, and where it has each of this one's features. Those show which way
    round it is."""

    def parse(settings: SplitSettings) -> tuple[Study, np.ndarray]:
        how = settings, folder / settings.samples_in, threads
        study = Study.of_parts([Study.parse(matrix, *how, joined=True)], how[1] / "again", threads)
        theirs = study.source.features, study.source.symbols
        return study, find_features((cohort.features, cohort.names.symbols), theirs)

    found, errors = [], []
    for way in dict.fromkeys([settings.samples_in, "columns", "rows"]):
        try:
            found.append(parse(replace(settings, samples_in=way)))
        except InputError as error:
            errors.append(error)
        if found and (found[-1][1] >= 0).any():
            return found[-1]
    if errors and not (found and found[0][0].settings.samples_in == settings.samples_in):
        raise errors[0]
    return found[0]


if __name__ == "__main__":
    run(assign_cohort)

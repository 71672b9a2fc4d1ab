"""Write the values that every later step compares, as features by samples."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tilewise.correlate.store.cohort import Cohort
from tilewise.correlate.store.wide import write_wide
from tilewise.runtime.job import run

_ROW_GROUP_VALUES = 1 << 23


def write_prepared(blocks: Path, prepared: Path) -> None:
    cohort = Cohort(blocks)
    write_wide(prepared, cohort.features, cohort.samples, _row_groups(cohort))


def _row_groups(cohort: Cohort) -> Iterator[np.ndarray]:
    if cohort.between == "features":
        return (block.read() for block in cohort.blocks)
    count = max(_ROW_GROUP_VALUES // len(cohort.samples), 1)
    side_by_side = zip(*(block.iter_rows(count) for block in cohort.blocks), strict=True)
    return (np.vstack([rows.T for rows in parts]) for parts in side_by_side)


if __name__ == "__main__":
    run(write_prepared)

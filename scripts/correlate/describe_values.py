"""Write each vector's missing values, mean and spread, and a sample's study and library size."""

from pathlib import Path
from typing import Any

import numpy as np

from tilewise.correlate.interpret.moments import moments
from tilewise.correlate.store.cohort import Cohort
from tilewise.io.rounded import write_columns
from tilewise.runtime.job import run


def describe_values(blocks: Path, values: Path) -> None:
    cohort = Cohort(blocks)
    counts, means, spreads = np.hstack([moments(block) for block in cohort.blocks])
    present = counts.astype(int)
    missing = cohort.layout.length - present
    columns: dict[str, Any] = {"present": present, "missing": missing, "mean": means, "sd": spreads}
    if cohort.between == "samples":
        columns = {"study": cohort.studies, **columns, "library_size": cohort.library_sizes}
    write_columns(values, {"id": cohort.ids, **columns})


if __name__ == "__main__":
    run(describe_values)

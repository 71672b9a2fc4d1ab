"""Write each vector's study, missing values, mean and spread, which later steps need."""

from pathlib import Path

import numpy as np

from tilewise.correlate.interpret.moments import moments
from tilewise.correlate.store.cohort import Cohort
from tilewise.io.rounded import write_columns
from tilewise.runtime.job import run


def describe_values(blocks: Path, values: Path) -> None:
    cohort = Cohort(blocks)
    counts, means, spreads = np.hstack([moments(block) for block in cohort.blocks])
    studies = {"study": cohort.studies} if cohort.between == "samples" else {}
    present = counts.astype(int)
    missing = cohort.layout.length - present
    columns = {"present": present, "missing": missing, "mean": means, "sd": spreads}
    write_columns(values, {"id": cohort.ids, **studies, **columns})


if __name__ == "__main__":
    run(describe_values)

"""Write each vector's missing values, mean and spread, what its input says about it, and how the
values were prepared."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from tilewise.correlate.interpret.moments import moments
from tilewise.correlate.store.cohort import EMBEDDED, PREPARATION, Cohort
from tilewise.io.rounded import write_columns
from tilewise.runtime.job import run


def describe_values(blocks: Path, values: Path) -> None:
    cohort = Cohort(blocks)
    names = cohort.names
    counts, means, spreads = np.hstack([moments(block) for block in cohort.blocks])
    present = counts.astype(int)
    missing = cohort.layout.length - present
    columns: dict[str, Any] = {"present": present, "missing": missing, "mean": means, "sd": spreads}
    if cohort.between == "samples":
        columns = {"study": names.studies, **columns, "library_size": names.library_sizes}
    write_columns(values, {"id": cohort.ids, **columns})
    symbols = {"symbol": names.symbols} if names.symbols else {}
    about = names.annotations if cohort.between == "samples" else symbols
    write_columns(values.with_name(EMBEDDED), {"id": cohort.ids, **about})
    values.with_name(PREPARATION).write_text(json.dumps(names.preparation) + "\n")


if __name__ == "__main__":
    run(describe_values)

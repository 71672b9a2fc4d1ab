"""Each vector's study, missing values, mean and spread: what later steps need of the blocks."""

from pathlib import Path

import numpy as np

from tilewise.blocks import Block
from tilewise.correlate.cohort import Cohort
from tilewise.correlate.report.columns import write_columns
from tilewise.correlate.report.statistics import ratio

SLAB_VALUES = 1 << 17  # Stays in the processor's cache.


def describe_values(blocks: Path, between: str, values: Path) -> None:
    cohort = Cohort(blocks)
    counts, means, spreads = np.hstack([_moments(block) for block in cohort.blocks])
    studies = {"study": cohort.studies} if between == "samples" else {}
    present = counts.astype(int)
    missing = cohort.blocks[0].length - present
    columns = {"present": present, "missing": missing, "mean": means, "sd": spreads}
    write_columns(values, {"id": cohort.ids, **studies, **columns})


def _moments(block: Block) -> np.ndarray:
    counts, sums, squares, shift = np.zeros((4, block.width))
    for slab in block.slabs(max(SLAB_VALUES // block.width, 1)):
        # Sums about a value of the vector's own lose no digits to a large mean.
        if (unseen := counts == 0).any():
            shift[unseen] = np.nan_to_num(np.fmax.reduce(slab[:, unseen]))
        centred = slab - shift
        counts += len(slab)
        if (gaps := np.isnan(centred)).any():
            centred[gaps] = 0
            counts -= gaps.sum(axis=0)
        sums += centred.sum(axis=0)
        squares += np.einsum("ij,ij->j", centred, centred)
    offsets = ratio(sums, counts)
    variances = ratio(np.maximum(squares - sums * offsets, 0), counts - 1)
    return np.array([counts, shift + offsets, np.sqrt(variances)])

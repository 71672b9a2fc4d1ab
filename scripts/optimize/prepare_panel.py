"""Lay a cohort out feature by feature, with the distances that a gene panel should keep."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tilewise.correlate.store.cohort import Cohort
from tilewise.optimize.problems.panel import standardised
from tilewise.runtime.errors import InputError
from tilewise.runtime.job import run

log = logging.getLogger("tilewise")


MAX_SAMPLES = 1000  # Half a million pairs settle a correlation, and take milliseconds.
_READ_VALUES = 1 << 21


def prepare_panel(blocks: Path, folder: Path) -> None:
    cohort = Cohort(blocks)
    total = len(cohort.samples)
    samples = np.linspace(0, total - 1, min(total, MAX_SAMPLES)).round().astype(int)
    if total > MAX_SAMPLES:
        log.info(f"using {MAX_SAMPLES:,} evenly spaced samples of the {total:,}")
    folder.mkdir(parents=True, exist_ok=True)
    products = np.zeros((len(samples), len(samples)))
    with (folder / "values.bin").open("wb") as file:
        for rows in map(_centred, _by_feature(cohort, samples)):
            file.write(rows.tobytes())
            products += rows.T @ rows
    i, j = np.triu_indices(len(samples), 1)
    distances = np.sqrt(np.maximum(products[i, i] + products[j, j] - 2 * products[i, j], 0))
    if total < 3 or np.ptp(distances) <= 1e-9 * distances.max():
        raise InputError(
            f"the cohort {blocks.parent.name!r} has no structure for a panel to keep; "
            "it needs 3 samples or more, at different distances"
        )
    np.save(folder / "distances.npy", standardised(distances))
    (folder / "features.json").write_text(json.dumps(cohort.features))


def _by_feature(cohort: Cohort, samples: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the values of these samples, with a feature in each row."""
    if cohort.between == "features":
        return (block.read()[samples].T for block in cohort.blocks)
    count = max(_READ_VALUES // len(cohort.samples), 1)
    abreast = zip(*(block.iter_rows(count) for block in cohort.blocks), strict=True)
    return (np.hstack(rows)[:, samples] for rows in abreast)


def _centred(rows: np.ndarray) -> np.ndarray:
    """A missing value becomes its feature's mean."""
    known = np.isfinite(rows)
    means = np.where(known, rows, 0).sum(axis=1) / np.maximum(known.sum(axis=1), 1)
    return np.where(known, rows - means[:, None], 0.0)


if __name__ == "__main__":
    run(prepare_panel)

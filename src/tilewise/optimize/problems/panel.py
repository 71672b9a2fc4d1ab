"""Gene-panel selection: few features that keep the distances between a cohort's samples.

The objectives are the size of the panel, and 1 - r, where r correlates the Euclidean distances of
all pairs of samples on the panel with those on every feature. `prepare_panel` lays the cohort out
feature by feature, so that the workers of a machine share one copy and read only what they need.
"""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy.spatial.distance import pdist

from tilewise.errors import InputError
from tilewise.optimize.problems import Evaluate
from tilewise.optimize.settings import Problem

if TYPE_CHECKING:
    from tilewise.correlate.cohort import Cohort

log = logging.getLogger(__name__)

MAX_SAMPLES = 1000  # Half a million pairs settle a correlation, and take milliseconds.
_SLAB_VALUES = 1 << 21


def prepare_panel(blocks: Path, between: str, folder: Path) -> None:
    from tilewise.correlate.cohort import Cohort  # Workers do without pyarrow.

    cohort = Cohort(blocks)
    total = len(cohort.samples)
    samples = np.linspace(0, total - 1, min(total, MAX_SAMPLES)).round().astype(int)
    if total > MAX_SAMPLES:
        log.info(f"using {MAX_SAMPLES:,} evenly spaced samples of the {total:,}")
    folder.mkdir(parents=True, exist_ok=True)
    products = np.zeros((len(samples), len(samples)))
    with (folder / "values.bin").open("wb") as file:
        for slab in map(_centred, _by_feature(cohort, between, samples)):
            file.write(slab.tobytes())
            products += slab.T @ slab
    i, j = np.triu_indices(len(samples), 1)
    distances = np.sqrt(np.maximum(products[i, i] + products[j, j] - 2 * products[i, j], 0))
    if total < 3 or np.ptp(distances) <= 1e-9 * distances.max():
        raise InputError(
            f"the cohort {blocks.parent.name!r} has no structure for a panel to keep; "
            "it needs 3 samples or more, at different distances"
        )
    np.save(folder / "distances.npy", _standardised(distances))
    (folder / "features.json").write_text(json.dumps(cohort.features))


def features_of(problem: Problem) -> list[str]:
    return json.loads(Path(problem.source, "features.json").read_text())


def prepare(problem: Problem) -> Evaluate:
    values = np.asarray(np.memmap(Path(problem.source, "values.bin"), np.float64, "r"))
    values = values.reshape(len(features_of(problem)), -1)
    whole = np.load(Path(problem.source, "distances.npy"))

    def evaluate(row: list[float]) -> list[float]:
        panel = [int(feature) for feature in row if feature >= 0]
        distances = pdist(np.ascontiguousarray(values[panel].T))
        return [float(len(panel)), max(0.0, 1 - float((_standardised(distances) * whole).sum()))]

    return lambda rows: [*map(evaluate, rows)]


def _by_feature(cohort: "Cohort", between: str, samples: np.ndarray) -> Iterator[np.ndarray]:
    """Slabs with a feature in each row."""
    if between == "features":
        return (block.read()[samples].T for block in cohort.blocks)
    rows = max(_SLAB_VALUES // len(cohort.samples), 1)
    slabs = zip(*(block.slabs(rows) for block in cohort.blocks), strict=True)
    return (np.hstack(side_by_side)[:, samples] for side_by_side in slabs)


def _centred(slab: np.ndarray) -> np.ndarray:
    """A missing value becomes its feature's mean."""
    known = np.isfinite(slab)
    means = np.where(known, slab, 0).sum(axis=1) / np.maximum(known.sum(axis=1), 1)
    return np.where(known, slab - means[:, None], 0.0)


def _standardised(distances: np.ndarray) -> np.ndarray:
    centred = distances - distances.mean()
    return centred / (np.sqrt(np.square(centred).sum()) or 1)

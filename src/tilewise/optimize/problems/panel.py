"""Gene-panel selection: few features that keep the distances between a cohort's samples.

The objectives are the size of the panel, and 1 - r, where r correlates the Euclidean distances of
all pairs of samples on the panel with those on every feature. `prepare_panel` lays the cohort out
feature by feature, so that the workers of a machine share one copy and read only what they need.
"""

import json
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist

from tilewise.optimize.problems import Evaluate
from tilewise.optimize.settings import Problem


def features_of(problem: Problem) -> list[str]:
    return json.loads(Path(problem.source, "features.json").read_text())


def prepare(problem: Problem) -> Evaluate:
    values = np.asarray(np.memmap(Path(problem.source, "values.bin"), np.float64, "r"))
    values = values.reshape(len(features_of(problem)), -1)
    whole = np.load(Path(problem.source, "distances.npy"))

    def evaluate(row: list[float]) -> list[float]:
        panel = [int(feature) for feature in row if feature >= 0]
        distances = pdist(np.ascontiguousarray(values[panel].T))
        return [float(len(panel)), max(0.0, 1 - float((standardised(distances) * whole).sum()))]

    return lambda rows: [*map(evaluate, rows)]


def standardised(distances: np.ndarray) -> np.ndarray:
    centred = distances - distances.mean()
    return centred / (np.sqrt(np.square(centred).sum()) or 1)

"""Clusters against an annotation: a table, a test that suits it, and a strength from 0 to 1."""

from dataclasses import dataclass, replace
from itertools import groupby
from math import nan

import numpy as np

from tilewise.correlate.cluster.partitions import cross_table
from tilewise.correlate.interpret.annotation import Annotation
from tilewise.correlate.interpret.false_discovery import SIGNIFICANT, q_values
from tilewise.correlate.interpret.independence import RARE, of_categories, of_numbers


@dataclass(frozen=True)
class Association:
    annotation: Annotation
    rows: list[str]  # The levels, or the names of summaries
    table: np.ndarray  # With a column for each cluster
    test: str
    p_value: float
    strength: float  # Cramér's V, or for numbers the root of epsilon squared
    q_value: float = nan

    @property
    def k(self) -> int:
        return int(self.table.shape[1])

    @property
    def is_significant(self) -> bool:
        return self.q_value <= SIGNIFICANT

    @property
    def is_at_floor(self) -> bool:
        """Tell whether no random table was as rare, so that p is only a bound."""
        return "random" in self.test and self.p_value <= RARE

    def typical(self, cluster: int) -> int:
        """Return the level whose count in the cluster most exceeds its share of all samples."""
        counts = self.table[:, cluster]
        excess = counts - counts.sum() * self.table.sum(axis=1) / self.table.sum()
        return int(excess.argmax())


def associate_all(
    annotations: list[Annotation], cuts: dict[int, np.ndarray], seed: int
) -> list[Association]:
    """Test every cut against each annotation, and give each test its q-value among them all."""
    found = [
        associate(annotation, cut, seed) for annotation in annotations for cut in cuts.values()
    ]
    qs = q_values(np.array([test.p_value for test in found])).tolist()
    return [replace(test, q_value=q) for test, q in zip(found, qs, strict=True)]


def most_telling(tested: list[Association], shown: int) -> list[Association]:
    """Return one test of each annotation, the most associated first. It is that at the k which is
    `shown`, unless another k has an association that this one misses or much understates."""
    telling = []
    for _, group in groupby(tested, lambda test: test.annotation.name):
        tests = [*group]
        own = next((test for test in tests if test.k == shown), tests[0])
        significant = [test for test in tests if test.is_significant]
        enough = 0.8 * max((test.strength for test in significant), default=0)
        strong = [test for test in significant if test.strength >= enough]
        is_enough = not strong or any(test is own for test in strong)
        telling.append(own if is_enough else min(strong, key=lambda test: test.p_value))
    return sorted(telling, key=_rank)


def _rank(test: Association) -> float:
    """An annotation that few samples have is often strong by chance, so their number counts."""
    if not test.is_significant:
        return float(np.nan_to_num(test.p_value, nan=2))
    return -(test.strength**2) * np.count_nonzero(~np.isnan(test.annotation.values))


def associate(annotation: Annotation, clusters: np.ndarray, seed: int) -> Association:
    """Test the clusters against an annotation, leaving out the samples that have no value."""
    known, k = ~np.isnan(annotation.values), int(clusters.max()) + 1
    values, clusters = annotation.values[known], clusters[known]
    if annotation.levels:
        rows = annotation.levels
        table = cross_table(values.astype(int), clusters, (len(rows), k))
    else:
        rows = ["samples", "lower quartile", "median", "upper quartile"]
        table = np.array([_summary(values[clusters == i]) for i in range(k)]).T
    if len(set(clusters.tolist())) < 2:
        return Association(
            annotation, rows, table, "none, as one cluster has every value", nan, nan
        )
    test = of_categories(table, seed) if annotation.levels else of_numbers(values, clusters)
    return Association(annotation, rows, table, *test)


def _summary(values: np.ndarray) -> list[float]:
    return [len(values), *(np.quantile(values, [0.25, 0.5, 0.75]) if len(values) else [nan] * 3)]

"""Clusters against an annotation: a table, a test that suits it, and a strength from 0 to 1."""

from dataclasses import dataclass
from math import nan

import numpy as np
from scipy import stats
from scipy.special import gammaln

from tilewise.correlate.cluster.partitions import cross_table
from tilewise.correlate.interpret.annotation import Annotation
from tilewise.correlate.interpret.false_discovery import q_values

RANDOM_TABLES = 9999


@dataclass(frozen=True)
class Association:
    annotation: Annotation
    rows: list[str]  # The levels, or the names of summaries
    table: np.ndarray  # With a column for each cluster
    test: str
    p_value: float
    strength: float  # Cramér's V, or for numbers the root of epsilon squared

    @property
    def is_at_floor(self) -> bool:
        """Tell whether no random table was as rare, so that p is only a bound."""
        return "random" in self.test and self.p_value * RANDOM_TABLES < 1

    def typical(self, cluster: int) -> int:
        """Return the level whose count in the cluster most exceeds its share of all samples."""
        counts = self.table[:, cluster]
        excess = counts - counts.sum() * self.table.sum(axis=1) / self.table.sum()
        return int(excess.argmax())


def associate_all(
    annotations: list[Annotation], clusters: np.ndarray, seed: int
) -> list[tuple[Association, float]]:
    """Test the clusters against each annotation, and give each test its q-value among them."""
    found = [associate(annotation, clusters, seed) for annotation in annotations]
    return list(zip(found, q_values(np.array([a.p_value for a in found])).tolist(), strict=True))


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
    test = independence(table, seed) if annotation.levels else kruskal_wallis(values, clusters)
    return Association(annotation, rows, table, *test)


def _summary(values: np.ndarray) -> list[float]:
    return [len(values), *(np.quantile(values, [0.25, 0.5, 0.75]) if len(values) else [nan] * 3)]


def independence(table: np.ndarray, seed: int) -> tuple[str, float, float]:
    """Test a table of counts, and return the test's name, the p-value and Cramér's V."""
    table = table[np.ix_(table.any(axis=1), table.any(axis=0))]
    strength = stats.contingency.association(table)
    chi_squared = stats.chi2_contingency(table)
    expected = chi_squared.expected_freq
    if table.shape == (2, 2):
        return "Fisher's exact test", stats.fisher_exact(table).pvalue, strength
    if expected.min() >= 1 and (expected >= 5).mean() >= 0.8:  # Cochran's rule
        return "chi-squared test", chi_squared.pvalue, strength
    return f"Fisher's test, {RANDOM_TABLES:,} random tables", _fisher_random(table, seed), strength


def _fisher_random(table: np.ndarray, seed: int) -> float:
    """Estimate the chance of a table with these margins that is no likelier than this one.

    The random tables are all drawn at once, a cell at a time.
    """
    rng, log_factorial = np.random.default_rng(seed), gammaln(np.arange(table.sum() + 1) + 1)
    room = np.repeat(table.sum(axis=0)[:, None], RANDOM_TABLES, axis=1)
    rarity = np.zeros(RANDOM_TABLES)
    for row_total in table.sum(axis=1):
        to_place, later = np.full(RANDOM_TABLES, row_total), room.sum(axis=0)
        for column in room:
            later -= column
            cell = rng.hypergeometric(column, later, to_place)
            column -= cell
            to_place -= cell
            rarity += log_factorial[cell]
    return (1 + (rarity >= log_factorial[table].sum() - 1e-7).sum()) / (1 + RANDOM_TABLES)


def kruskal_wallis(values: np.ndarray, clusters: np.ndarray) -> tuple[str, float, float]:
    """Test numbers, and return the test's name, the p-value and the root of epsilon squared."""
    test = stats.kruskal(*(values[clusters == cluster] for cluster in np.unique(clusters)))
    return "Kruskal-Wallis test", test.pvalue, np.sqrt(max(test.statistic, 0) / (len(values) - 1))

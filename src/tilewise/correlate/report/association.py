"""Clusters against an annotation: a table, a test that suits it, and a strength from 0 to 1."""

from dataclasses import dataclass
from math import nan

import numpy as np
from scipy.special import chdtrc, gammaln

from tilewise.correlate.report.statistics import cross_table
from tilewise.correlate.report.traits import Trait

RANDOM_TABLES = 9999


@dataclass(frozen=True)
class Association:
    trait: Trait
    rows: list[str]  # The levels, or the names of summaries
    table: np.ndarray  # With a column for each cluster
    test: str
    p_value: float
    strength: float  # Cramér's V, or for numbers the root of epsilon squared

    @property
    def is_at_floor(self) -> bool:
        """No random table was as rare, so p is only a bound."""
        return "random" in self.test and self.p_value * RANDOM_TABLES < 1

    def typical(self, cluster: int) -> int:
        """The level whose count in the cluster most exceeds its share among all samples."""
        counts = self.table[:, cluster]
        excess = counts - counts.sum() * self.table.sum(axis=1) / self.table.sum()
        return int(excess.argmax())


def associate(trait: Trait, clusters: np.ndarray, seed: int) -> Association:
    """Samples without a value are left out."""
    known, k = ~np.isnan(trait.values), int(clusters.max()) + 1
    values, clusters = trait.values[known], clusters[known]
    if trait.levels:
        rows = trait.levels
        table = cross_table(values.astype(int), clusters, (len(rows), k))
    else:
        rows = ["samples", "lower quartile", "median", "upper quartile"]
        table = np.array([_summary(values[clusters == i]) for i in range(k)]).T
    if len(set(clusters.tolist())) < 2:
        return Association(trait, rows, table, "none, as one cluster has every value", nan, nan)
    test = independence(table, seed) if trait.levels else kruskal_wallis(values, clusters)
    return Association(trait, rows, table, *test)


def _summary(values: np.ndarray) -> list[float]:
    return [len(values), *(np.quantile(values, [0.25, 0.5, 0.75]) if len(values) else [nan] * 3)]


def independence(table: np.ndarray, seed: int) -> tuple[str, float, float]:
    table = table[np.ix_(table.any(axis=1), table.any(axis=0))]
    rows, columns, total = table.sum(axis=1), table.sum(axis=0), table.sum()
    expected = np.outer(rows, columns) / total
    chi_squared = ((table - expected) ** 2 / expected).sum()
    strength = np.sqrt(chi_squared / total / (min(table.shape) - 1))
    if table.shape == (2, 2):
        return "Fisher's exact test", _fisher_exact(table), strength
    if expected.min() >= 1 and (expected >= 5).mean() >= 0.8:  # Cochran's rule
        freedom = (len(rows) - 1) * (len(columns) - 1)
        return "chi-squared test", chdtrc(freedom, chi_squared), strength
    return f"Fisher's test, {RANDOM_TABLES:,} random tables", _fisher_random(table, seed), strength


def _fisher_exact(table: np.ndarray) -> float:
    """The chance of a table with these margins that is no likelier than this one."""
    (a, b), (c, d) = table
    moved = np.arange(-min(a, d), min(b, c) + 1)
    logs = -gammaln(np.array([a + moved, b - moved, c - moved, d + moved]) + 1).sum(axis=0)
    weights = np.exp(logs - logs.max())
    return weights[logs <= logs[moved == 0] + 1e-7].sum() / weights.sum()


def _fisher_random(table: np.ndarray, seed: int) -> float:
    """The same chance from random tables, all drawn at once, a cell at a time."""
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
    _, level, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(ties) - (ties - 1) / 2)[level] - (len(values) + 1) / 2  # Centred
    _, clusters, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    explained = (np.bincount(clusters, ranks) ** 2 / sizes).sum() / (ranks @ ranks)
    p_value = chdtrc(len(sizes) - 1, (len(values) - 1) * explained)
    return "Kruskal-Wallis test", p_value, np.sqrt(explained)

"""Tests of whether clusters are independent of categories or of numbers.

Each returns the test's name, the p-value, and a strength from 0 to 1.
"""

from math import erfc, exp, lgamma, log, sqrt

import numpy as np

RANDOM_TABLES = 9999
RARE = 1 / (1 + RANDOM_TABLES)  # The least p-value that they can show

_FIRST_TABLES, _ENOUGH_AS_RARE = 499, 50

Outcome = tuple[str, float, float]


def of_categories(table: np.ndarray, seed: int) -> Outcome:
    """Test a table of counts. The strength is Cramér's V."""
    table = table[np.ix_(table.any(axis=1), table.any(axis=0))]
    (rows, columns), expected = table.shape, np.outer(table.sum(1), table.sum(0)) / table.sum()
    statistic = ((table - expected) ** 2 / expected).sum()
    strength = float(np.sqrt(statistic / table.sum() / (min(rows, columns) - 1)))
    if table.shape == (2, 2):
        return "Fisher's exact test", _fisher_exact(table), strength
    if expected.min() >= 1 and (expected >= 5).mean() >= 0.8:  # Cochran's rule
        return (
            "chi-squared test",
            chi_squared_tail((rows - 1) * (columns - 1), statistic),
            strength,
        )
    count, p_value = _fisher_random(table, seed)
    return f"Fisher's test, {count:,} random tables", p_value, strength


def of_numbers(values: np.ndarray, clusters: np.ndarray) -> Outcome:
    """Do Kruskal and Wallis's test. The strength is the root of epsilon squared."""
    _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (ties.cumsum() - (ties + len(values)) / 2)[places]  # About their mean
    sizes, sums = np.bincount(clusters), np.bincount(clusters, ranks)
    share = (sums[sizes > 0] ** 2 / sizes[sizes > 0]).sum() / (ranks @ ranks)
    p_value = chi_squared_tail(int(np.count_nonzero(sizes)) - 1, share * (len(values) - 1))
    return "Kruskal-Wallis test", p_value, float(np.sqrt(share))


def chi_squared_tail(freedom: int, statistic: float) -> float:
    """For whole degrees of freedom it is a short sum, which takes less than importing SciPy."""
    if (half := statistic / 2) <= 0:
        return 1.0
    powers = (freedom / 2 - i for i in range(1, freedom // 2 + 1))
    terms = (exp(power * log(half) - half - lgamma(power + 1)) for power in powers)
    return min(sum(terms) + freedom % 2 * erfc(sqrt(half)), 1.0)


def _log_factorial(counts: np.ndarray) -> np.ndarray:
    return np.asarray(np.vectorize(lgamma)(counts + 1))


def _log_chance(table: np.ndarray, rarity: np.ndarray) -> np.ndarray:
    """Return the log probability of tables with these margins, given the sum of their cells' log
    factorials, which is their *rarity*."""
    margins = _log_factorial(np.concatenate([table.sum(axis=0), table.sum(axis=1)])).sum()
    return np.asarray(margins - _log_factorial(table.sum()) - rarity)


def _fisher_exact(table: np.ndarray) -> float:
    (a, b), (c, d) = table
    moves = np.arange(-min(a, d), min(b, c) + 1)
    rarities = _log_factorial(np.array([a + moves, b - moves, c - moves, d + moves])).sum(axis=0)
    as_rare = rarities[rarities >= rarities[moves == 0] - 1e-7]
    return min(float(np.exp(_log_chance(table, as_rare)).sum()), 1)


def _fisher_random(table: np.ndarray, seed: int) -> tuple[int, float]:
    """Estimate the chance of a table with these margins that is no likelier than this one, and
    return it after the number of random tables that it is as good as.

    None is drawn if all tables that there could be, each as likely as this one, would be rare
    together. Few are drawn if those show that it is common (Besag and Clifford, 1991).
    """
    rarity, rng = _log_factorial(table).sum(), np.random.default_rng(seed)
    rows, bars = np.sort(table.sum(axis=1))[:-1], np.array(table.shape[1] - 1)
    ways = _log_factorial(rows + bars) - _log_factorial(rows) - _log_factorial(bars)
    if ways.sum() + _log_chance(table, rarity) < np.log(RARE):
        return RANDOM_TABLES, RARE
    for count in _FIRST_TABLES, RANDOM_TABLES:
        as_rare = int((_random_rarities(table, count, rng) >= rarity - 1e-7).sum())
        if as_rare >= _ENOUGH_AS_RARE:
            break
    return count, (1 + as_rare) / (1 + count)


def _random_rarities(table: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """The tables are all drawn at once, a cell at a time."""
    log_factorial, rarities = _log_factorial(np.arange(table.sum() + 1)), np.zeros(count)
    room = np.repeat(table.sum(axis=0)[:, None], count, axis=1)
    for row_total in table.sum(axis=1):
        to_place, later = np.full(count, row_total), room.sum(axis=0)
        for column in room:
            later -= column
            cell = rng.hypergeometric(column, later, to_place)
            column -= cell
            to_place -= cell
            rarities += log_factorial[cell]
    return rarities

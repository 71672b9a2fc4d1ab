"""A block in memory, cut into panels, and the correlations of two panels.

Vectors without gaps have panels of their own. For Pearson and Spearman, two such panels need only
the product of their unit vectors, in single precision: a *screen*, whose error has a known bound.
Every other pair of panels goes to `measures`.
"""

from dataclasses import dataclass

import numpy as np

from tilewise.correlate.measures.keys import load_keys
from tilewise.correlate.measures.measure import Measure
from tilewise.correlate.measures.ranks import rank_in_place
from tilewise.correlate.measures.ties import tau_errors
from tilewise.correlate.measures.vectors import InMemory
from tilewise.correlate.network.edges import Edges
from tilewise.runtime.compiling import kernel, summing_loop
from tilewise.runtime.threads import ordered_map, slices

PANEL_VECTORS = 768
_PANEL_VALUES = 1 << 21
_SINGLE_LENGTH = 2048  # Beyond it, the error of single precision would blur the q-values.


@dataclass(frozen=True, eq=False)
class Panel:
    numbers: np.ndarray  # Its vectors' places in the tile
    units: np.ndarray | None  # Centred and of length 1, if they can be screened


@dataclass(frozen=True)
class Comparison:
    """There is a row for each vector of one panel, and a column for another's. NaN is untested."""

    values: np.ndarray
    overlaps: np.ndarray | None = None  # None for a screen, whose pairs share every position
    deviates: np.ndarray | None = None


class Nodes:
    """A tile's vectors are those of the left block, then those of the right if it is another."""

    def __init__(
        self, values: np.ndarray, measure: Measure, min_overlap: int, threads: int
    ) -> None:
        self.values, self.measure, self.threads = values, measure, threads
        self.length: int = values.shape[1]
        self.min_overlap = max(min(min_overlap, self.length), 3)  # A test needs 3.
        self.screened = measure.is_pearson
        self.precision = np.float32 if self.length <= _SINGLE_LENGTH else np.float64
        self.width = max(min(PANEL_VECTORS, _PANEL_VALUES // self.length), 1)
        moments = ordered_map(self._describe, slices(len(values), self.width), threads)
        self.counts, self.means, self.scales = np.hstack(list(moments))

    def _describe(self, rows: slice) -> np.ndarray:
        if self.measure.on_ranks:
            rank_in_place(self.values[rows])
        return np.asarray(_moments(self.values[rows]))

    @property
    def error(self) -> float:
        """Return a bound on how far a value of `compare`, in single precision, is from the exact
        one.

        With u = 2**-24, a sum of n products in any order errs by nu / (1 - nu) times the sum of
        their sizes at most, which for unit vectors is 1 at most. Rounding the two vectors adds 2u,
        and the rest of the 8u covers the higher terms and the rounding of the thresholds.
        """
        summed = self.length if self.screened and self.precision is np.float32 else 0
        return (summed + 8) * 2.0**-24

    def panels(self, span: slice) -> list[Panel]:
        """Cut a span into panels, less the vectors that are constant or have too few values."""
        numbers = np.arange(span.start, span.stop, dtype=np.int32)
        numbers = numbers[(self.counts[span] >= self.min_overlap) & (self.scales[span] > 0)]
        whole = self.counts[numbers] == self.length
        groups = numbers[whole], numbers[~whole]
        members = (group[own] for group in groups for own in slices(len(group), self.width))
        return list(ordered_map(self._panel, members, self.threads))

    def _panel(self, numbers: np.ndarray) -> Panel:
        if not self.screened or self.counts[numbers[0]] < self.length:
            return Panel(numbers, None)
        units = np.empty((len(numbers), self.length), self.precision)
        _standardise(self.values, self.means, self.scales, numbers, units)
        return Panel(numbers, units)

    def compare(self, rows: Panel, columns: Panel) -> Comparison:
        if rows.units is not None and columns.units is not None:
            found = Comparison((rows.units @ columns.units.T).astype(np.float32, copy=False))
        else:
            found = self._measure(rows, columns)
        if rows is columns:
            found.values[np.tri(len(found.values), dtype=bool)] = np.nan
        return found

    def _measure(self, rows: Panel, columns: Panel) -> Comparison:
        x = InMemory(self.values[rows.numbers])
        y = x if rows is columns else InMemory(self.values[columns.numbers])
        values, overlaps = self.measure.compare(x, y, 1)
        overlaps = np.broadcast_to(overlaps, values.shape)
        values = np.ascontiguousarray(values.clip(-1, 1))
        values[overlaps < self.min_overlap] = np.nan
        if not self.measure.is_kendall:
            return Comparison(values, overlaps)
        x_keys, y_keys = load_keys(x, y)
        return Comparison(values, overlaps, values / tau_errors(x_keys.vectors, y_keys.vectors))

    def make_exact(self, edges: Edges) -> None:
        """Replace the values that came from a screen."""

        def run(batch: slice) -> None:
            pairs = edges.first[batch], edges.second[batch], edges.value[batch]
            _recompute(self.values, self.means, self.scales, *pairs)

        if self.screened:
            list(ordered_map(run, slices(len(edges), 1 << 15), self.threads))


@kernel
def _moments(values: np.ndarray) -> np.ndarray:
    """Return each vector's count, its mean (NaN with gaps), and 1 / its norm (0 if constant)."""
    moments = np.empty((3, len(values)))
    for v in range(len(values)):
        vector = values[v]
        count, total = len(vector) - np.isnan(vector).sum(), 0.0
        for value in vector:
            total += value - vector[0]  # So that a constant vector is exactly 0 once centred
        mean = vector[0] + total / len(vector)
        squares = _centred_product(vector, mean, vector, mean)
        if count < len(vector):
            squares = 1.0 if np.nanmin(vector) < np.nanmax(vector) else 0.0
        moments[0, v], moments[1, v], moments[2, v] = count, mean, squares**-0.5 if squares else 0
    return moments


@summing_loop
def _centred_product(x: np.ndarray, x_mean: float, y: np.ndarray, y_mean: float) -> float:
    total = 0.0
    for k in range(len(x)):
        total += (x[k] - x_mean) * (y[k] - y_mean)
    return total


@kernel
def _standardise(
    values: np.ndarray,
    means: np.ndarray,
    scales: np.ndarray,
    numbers: np.ndarray,
    units: np.ndarray,
) -> None:
    for row, v in enumerate(numbers):
        vector, unit, mean, scale = values[v], units[row], means[v], scales[v]
        for k in range(len(unit)):
            unit[k] = (vector[k] - mean) * scale


@kernel
def _recompute(
    values: np.ndarray,
    means: np.ndarray,
    scales: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    results: np.ndarray,
) -> None:
    for edge in range(len(results)):
        i, j = first[edge], second[edge]
        if not np.isnan(means[i] + means[j]):
            product = _centred_product(values[i], means[i], values[j], means[j])
            results[edge] = min(max(product * (scales[i] * scales[j]), -1.0), 1.0)

"""A study's values, gone through one whole sample at a time in bounded memory."""

from collections.abc import Callable, Iterator
from math import ceil
from typing import TypeVar

import numpy as np

from tilewise.correlate.measures.tiling import equal_spans
from tilewise.runtime.threads import ordered_map

Result = TypeVar("Result")

_HELD_VALUES = 1 << 25  # 268 MB


class Samples:
    """A figure that is taken from each whole sample cannot depend on how the study is stored."""

    def __init__(
        self,
        name: str,
        shape: tuple[int, int],
        load: Callable[[slice], np.ndarray],
        place: Callable[[int], str],
        threads: int,
    ) -> None:
        """The shape is features by samples. `load` gives a span of samples, one in each row, and
        `name` and `place` name the study and a sample in messages."""
        self.name, (self.features, self.count) = name, shape
        self.place, self._load, self._threads = place, load, threads
        spans = min(ceil(self.features * self.count / _HELD_VALUES), self.count)
        self._spans = equal_spans(self.count, spans)
        self._held: dict[int, np.ndarray] = {}

    def __getitem__(self, sample: int) -> np.ndarray:
        span = next(span for span in self._spans if sample < span.stop)
        return np.array(self._rows(span)[sample - span.start])

    def map(self, function: Callable[[np.ndarray], Result]) -> Iterator[Result]:
        """Yield a function of each sample's values, in order."""
        for span in self._spans:
            yield from ordered_map(function, self._rows(span), self._threads)

    def _rows(self, span: slice) -> np.ndarray:
        if span.start not in self._held:
            self._held.clear()
            self._held[span.start] = self._load(span)
        return self._held[span.start]

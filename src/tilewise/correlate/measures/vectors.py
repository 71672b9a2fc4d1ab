"""What a measure needs of its two arguments: a block on disk has it, and so has `InMemory`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import DTypeLike

from tilewise.runtime.threads import slices


class Rows(Protocol):
    """Its vectors stand side by side, and are gone through a few positions at a time."""

    @property
    def width(self) -> int: ...

    @property
    def length(self) -> int: ...

    def iter_rows(self, count: int) -> Iterator[np.ndarray]: ...


class Vectors(Rows, Protocol):
    def vectors(
        self,
        which: np.ndarray | slice = ...,
        dtype: DTypeLike = ...,
        convert: Callable[[np.ndarray], np.ndarray] = ...,
    ) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class InMemory:
    values: np.ndarray  # A vector in each row

    @property
    def width(self) -> int:
        return len(self.values)

    @property
    def length(self) -> int:
        return int(self.values.shape[1])

    def iter_rows(self, count: int) -> Iterator[np.ndarray]:
        return (self.values[:, positions].T for positions in slices(self.length, count))

    def vectors(
        self,
        which: np.ndarray | slice = slice(None),
        dtype: DTypeLike = np.float64,
        convert: Callable[[np.ndarray], np.ndarray] = np.asarray,
    ) -> np.ndarray:
        return np.array(convert(self.values[which]), dtype)


class Converted:
    """It is a block whose values pass through a function as they are read."""

    def __init__(self, block: Rows, convert: Callable[[np.ndarray], np.ndarray]) -> None:
        self._block, self._convert = block, convert
        self.width, self.length = block.width, block.length

    def iter_rows(self, count: int) -> Iterator[np.ndarray]:
        return map(self._convert, self._block.iter_rows(count))

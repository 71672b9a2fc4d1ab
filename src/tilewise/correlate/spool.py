"""A parsed matrix in a scratch file, for work that has to see all of it before it can start."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedRandom

import numpy as np

from tilewise.parallel import cut

_BAND_VALUES = 1 << 19


@dataclass(frozen=True)
class Band:
    """A part of the matrix, always features by samples, and where it lies in the whole."""

    values: np.ndarray
    features: slice
    samples: slice


class Spool:
    """Takes the input's rows, and gives them back in bands, as often as asked."""

    def __init__(self, file: BufferedRandom, width: int, samples_in_rows: bool) -> None:
        self.file, self.width, self.samples_in_rows = file, width, samples_in_rows
        self.rows = 0

    def append(self, rows: np.ndarray) -> None:
        self.file.write(rows.data)
        self.rows += len(rows)

    def __iter__(self) -> Iterator[Band]:
        self.file.seek(0)
        columns = slice(0, self.width)
        for rows in cut(self.rows, _BAND_VALUES // self.width):
            values = np.empty((rows.stop - rows.start, self.width))
            self.file.readinto(values.data)
            yield (
                Band(values.T, columns, rows)
                if self.samples_in_rows
                else Band(values, rows, columns)
            )

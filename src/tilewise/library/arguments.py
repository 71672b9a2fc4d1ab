"""Checks of what a program passes in, each with a message that names the argument."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from tilewise.runtime.errors import InputError, quoted, suggestion
from tilewise.runtime.machine import available_cores
from tilewise.runtime.threads import blas_threads

if TYPE_CHECKING:
    import pandas as pd

_LARGEST = 1e100  # As for a file: sums of squares of such values are still far from overflow.


@dataclass(frozen=True)
class Labelled:
    """The values may be the user's own memory, so they are read-only. NaN is a missing value."""

    values: np.ndarray
    index: "pd.Index | None"  # These two are None for an array.
    columns: "pd.Index | None"

    def place(self, row: int, column: int) -> str:
        if self.index is None or self.columns is None:
            return f"row {row}, column {column}"
        return f"row {quoted(str(self.index[row]))}, column {quoted(str(self.columns[column]))}"


def is_frame(data: object) -> bool:
    """Without pandas loaded there is no data frame, and a user of arrays need not wait for it."""
    return "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame)


def as_numbers(data: Any, name: str) -> Labelled:
    """Take an array or a data frame of any numeric type and memory order, without a copy where
    it holds floats."""
    if is_frame(data):
        found = Labelled(_of_frame(data, name).view(), data.index, data.columns)
    else:
        found = Labelled(_of_array(data, name).view(), None, None)
    found.values.flags.writeable = False
    return found


def as_matrix(data: Any, name: str) -> Labelled:
    """Do as `as_numbers` does, and refuse what is not a matrix of finite or missing values."""
    found = as_numbers(data, name)
    values = found.values
    if values.ndim != 2 or not values.size:
        raise InputError(f"{name} has the shape {values.shape}; give a matrix of rows and columns")
    flat, largest = values.ravel("K"), min(_LARGEST, float(np.finfo(values.dtype).max))
    with np.errstate(all="ignore"):
        if (
            np.sqrt(np.einsum("i,i", flat, flat)) <= largest
        ):  # One quick pass clears a matrix without gaps.
            return found
    if np.fmax.reduce(values, axis=None) > largest or np.fmin.reduce(values, axis=None) < -largest:
        row, column = np.argwhere(np.abs(values) > largest)[0]
        fault = "is infinite" if np.isinf(values[row, column]) else f"is beyond {_LARGEST:g}"
        raise InputError(
            f"{name}, {found.place(row, column)}: {values[row, column]:g} {fault}; correct it, or "
            "use NaN for a missing value"
        )
    return found


def one_of(value: object, choices: Iterable[str], name: str) -> str:
    choices = [*choices]
    if isinstance(value, str) and value in choices:
        return value
    given = repr(value) if isinstance(value, str) else f"a {type(value).__name__}"
    raise InputError(f"{name} cannot be {given}; {suggestion(str(value), choices)}")


def whole_number(value: object, name: str, most: float = float("inf")) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not 1 <= int(value) <= most:
        bounds = "of 1 or more" if most == float("inf") else f"from 1 to {most:,}"
        raise InputError(f"{name} cannot be {value!r}; give a whole number {bounds}")
    return int(value)


def text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name} cannot be {value!r}; give a name, as text")
    return value


@contextmanager
def using_threads(threads: int | None) -> Iterator[int]:
    """Give the number of threads, by default one for each core, and hold BLAS to a given one."""
    if threads is None:
        yield available_cores()
        return
    with blas_threads(threads := whole_number(threads, "threads")):
        yield threads


def _of_frame(frame: "pd.DataFrame", name: str) -> np.ndarray:
    kinds = set(frame.dtypes)
    if kinds in ({np.dtype(np.float64)}, {np.dtype(np.float32)}):
        return frame.to_numpy()
    frame = (
        frame.where(frame.notna(), np.nan).infer_objects() if np.dtype(object) in kinds else frame
    )
    for column, kind in frame.dtypes.items():
        if kind.kind not in "biuf":
            raise InputError(
                f"{name}, column {quoted(str(column))}: it holds {kind} values, not numbers; drop "
                "it, or make it the index if it holds the ids"
            )
    return frame.to_numpy(np.float64, na_value=np.nan)


def _of_array(data: Any, name: str) -> np.ndarray:
    try:
        values = np.asarray(data)
    except ValueError:
        raise InputError(f"{name} has rows of different lengths; give a matrix") from None
    if values.dtype.kind not in "biuf":
        held = f"holds {values.dtype} values" if values.ndim else f"is a {type(data).__name__}"
        raise InputError(f"{name} {held}; give a dense array or a data frame of real numbers")
    if np.ma.is_masked(data):
        return np.where(data.mask, np.nan, values.astype(np.float64))
    return values if values.dtype in (np.float32, np.float64) else values.astype(np.float64)

"""What a program says of each sample, checked and put in the samples' order."""

from typing import Any

import numpy as np
import pandas as pd

from tilewise.correlate.interpret.annotation import Annotation
from tilewise.runtime.errors import InputError, quoted


def for_each(data: Any, samples: "pd.Index | int", name: str) -> pd.DataFrame:
    """Match a series or a data frame to the samples by its index, and all else by position. So is
    one whose index only numbers its rows, if the samples have other names."""
    is_labelled = isinstance(data, pd.Series | pd.DataFrame) and not isinstance(samples, int)
    if not isinstance(data, pd.DataFrame):
        if np.ndim(data) != 1:
            raise InputError(f"{name} is no list or series; give a value for each sample")
        data = pd.Series(data).to_frame(getattr(data, "name", None) or name)
    named = pd.RangeIndex(samples) if isinstance(samples, int) else samples
    if is_labelled and not data.index.equals(named):
        if not len(lacking := named.difference(data.index)) and data.index.is_unique:
            return data.loc[named]
        if not any(own.equals(pd.RangeIndex(len(own))) for own in (data.index, named)):
            fault = f"lacks {quoted(str(lacking[0]))}" if len(lacking) else "repeats a sample"
            raise InputError(f"{name} {fault}; give each sample once in its index")
    if len(data) != len(named):
        raise InputError(
            f"{name} has {len(data):,} values for {len(named):,} samples; give one each"
        )
    return data


def as_levels(data: Any, samples: "pd.Index | int", name: str) -> tuple[np.ndarray, list[Any]]:
    """Return each sample's level, from 0 or -1 for a missing one, and the levels in order."""
    if (table := for_each(data, samples, name)).shape[1] != 1:
        raise InputError(f"{name} has {table.shape[1]} columns; give one of them")
    codes, levels = pd.factorize(table.iloc[:, 0], sort=True)
    return codes, [*levels]


def as_covariates(data: Any, samples: "pd.Index | int", name: str) -> list[Annotation]:
    """As in R, a column of numbers is one term, and any other is of categories."""
    found = []
    for heading, column in [] if data is None else for_each(data, samples, name).items():
        if column.dtype.kind in "iuf":
            values = column.to_numpy(float, na_value=np.nan)
            found.append(Annotation(str(heading), np.where(np.isinf(values), np.nan, values), []))
        else:
            codes, levels = as_levels(column, len(column), name)
            values = np.where(codes < 0, np.nan, codes)
            found.append(Annotation(str(heading), values, [*map(str, levels)]))
    return found


def check_complete(is_missing: np.ndarray, name: str) -> None:
    if is_missing.any():
        raise InputError(
            f"{name} has no value at position {is_missing.argmax()}; fill it in, or leave that "
            "sample out"
        )

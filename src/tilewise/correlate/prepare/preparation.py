"""What has been decided about a study's values, ready to apply to any part of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tilewise.correlate.prepare.samples import Samples
from tilewise.runtime.errors import InputError

VALUES = "values: "  # It opens the line of `input.txt` that describes a preparation.


@dataclass(frozen=True)
class Preparation:
    description: str  # What was seen and done
    # It is given features by samples, and which samples those are. None leaves them as they are.
    apply: Callable[[np.ndarray, slice], np.ndarray] | None = None
    kept: np.ndarray | None = None  # It marks features, and None keeps them all.
    method: str = "the values were used as given"  # As a paper would put it
    is_of_counts: bool = False


def check_totals(totals: np.ndarray, samples: Samples, what: str) -> None:
    """Refuse a sample that has nothing by which to scale it."""
    if not totals.all():
        raise InputError(
            f"{samples.place(int(totals.argmin()))} cannot be scaled, as its {what} sum to 0; "
            "remove the sample"
        )

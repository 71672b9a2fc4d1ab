"""The largest number that a matrix may hold."""

import numpy as np

LARGEST = 1e100  # Sums of squares of such values are still far from overflow.


def too_large(values: np.ndarray) -> tuple[int, str] | None:
    """Return the flat index and the text of the first value that is beyond the limit."""
    ends = (end.reduce(values, axis=None, initial=0) for end in (np.fmin, np.fmax))
    if max(map(abs, ends)) <= LARGEST:
        return None
    return (at := int((np.abs(values) > LARGEST).argmax())), str(values.flat[at])


def explain_size(value: float) -> str:
    if value == -np.inf:
        return "is infinite; if it is the log of zero, use log2(x + 1), or else write NA"
    if value == np.inf:
        return "is infinite; correct it, or write NA"
    return f"is beyond the limit of {LARGEST:g}; rescale the data, or write NA"

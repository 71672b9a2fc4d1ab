"""Removing batch effects."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from tilewise.correlate.prepare.combat import Combat, inseparable
from tilewise.correlate.prepare.submatrix import submatrices
from tilewise.library.arguments import as_matrix
from tilewise.library.correlations import Matrix
from tilewise.library.samples import as_covariates, as_levels, check_complete
from tilewise.runtime.errors import InputError, quoted


def combat(x: Matrix, batch: Any, keep: Any = None) -> Matrix:
    """Remove batch effects from features by samples, as sva's parametric `ComBat` does.

    Whatever goes with the batches and is not kept is removed along with them.

    Args:
        x: Logs, such as `prepare` gives. NaN is a missing value.
        batch: Each sample's batch.
        keep: A series or a data frame of what to protect. Columns of numbers are linear, so give
            categories as text or as a categorical.

    >>> import numpy as np
    >>> x = np.random.default_rng(1).normal(size=(200, 20))
    >>> x[:, :10] += 5
    >>> corrected = combat(x, [1] * 10 + [2] * 10)
    >>> print(f"{corrected[:, :10].mean() - corrected[:, 10:].mean():z.1f}")
    0.0
    """
    given = as_matrix(x, "x")
    samples = given.values.shape[1] if given.columns is None else given.columns
    batches, levels = as_levels(batch, samples, "batch")
    check_complete(batches < 0, "batch")
    if len(levels) in (1, len(batches)):
        raise InputError("batch must have several batches, and not one for each sample")
    for covariate in (covariates := as_covariates(keep, samples, "keep")):
        check_complete(np.isnan(covariate.values), f"keep, column {quoted(covariate.name)},")
    if (i := inseparable(batches, terms := [own.matrix() for own in covariates])) is not None:
        raise InputError(
            f"the batches cannot be told from {quoted(covariates[i].name)}, so removing one would "
            "remove the other; study a subset in which they can"
        )
    read = partial(submatrices, given.values.astype(np.float64, copy=False))
    model = np.hstack([np.empty((len(batches), 0)), *terms])
    fitted = Combat.fit(read, len(given.values), batches, model)
    corrected = np.empty(given.values.shape)
    for sub in read():
        corrected[sub.features] = fitted.apply(sub)
    if not isinstance(x, pd.DataFrame):
        return corrected
    frame = pd.DataFrame(corrected, given.index, given.columns, copy=False)
    frame.attrs = x.attrs
    return frame

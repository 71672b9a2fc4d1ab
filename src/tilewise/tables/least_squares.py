"""Least squares for many groups at once, from a triangle for each.

A group's rows X are kept only as the triangle R of their QR decomposition, into which each new row
is rotated. R'R = X'X, so R stands for the rows in any fit, without squaring their condition number.
The rows of one triangle can be rotated into another, which merges the parts of a table.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64

from tilewise.runtime.compiling import kernel

TOLERANCE = 1e-10  # A column is aliased if no more of its length is left by those before it.


@kernel
def absorb(triangles: np.ndarray, matrix: np.ndarray, groups: np.ndarray) -> None:
    """Rotate each column of `matrix` into its group's triangle. A group of -1 skips it."""
    width = uint64(len(matrix))
    row = np.empty(width)
    for at in range(len(groups)):
        if groups[at] < 0:
            continue
        group = uint64(groups[at])
        for i in range(width):
            row[i] = matrix[i, uint64(at)]
        for i in range(width):
            a, b = triangles[group, i, i], row[i]
            if b == 0:
                continue
            length = np.sqrt(a * a + b * b)
            if not 1e-150 < length < 1e150:
                length = np.hypot(a, b)
            inverse = 1 / length
            cosine, sine = a * inverse, b * inverse
            triangles[group, i, i] = length
            for j in range(i + uint64(1), width):
                above = triangles[group, i, j]
                triangles[group, i, j] = cosine * above + sine * row[j]
                row[j] = cosine * row[j] - sine * above


class Fit(NamedTuple):
    estimates: np.ndarray  # NaN where aliased or not chosen
    variances: np.ndarray  # For a residual variance of one
    effects: np.ndarray  # The response along each column, beyond those before it
    residual: np.ndarray  # Sum of squares


def fit(triangles: np.ndarray, chosen: np.ndarray) -> Fit:
    """Regress the last column on the chosen others, by modified Gram-Schmidt. As in R, an aliased
    column gives way to those before it. `triangles` is overwritten.
    """
    groups, width = chosen.shape
    lengths = np.linalg.norm(triangles, axis=1)
    reduced, kept = np.zeros((groups, width, width + 1)), chosen.copy()
    for i in range(width):
        left = np.linalg.norm(triangles[:, :, i], axis=1)
        kept[:, i] &= left > TOLERANCE * lengths[:, i]
        reduced[~kept[:, i], :, i] = 0
        reduced[:, i, i] = np.where(kept[:, i], left, 1)
        unit = triangles[:, :, i] * (kept[:, i] / reduced[:, i, i])[:, None]
        along = np.einsum("gr,grc->gc", unit, triangles[:, :, i + 1 :])
        triangles[:, :, i + 1 :] -= unit[:, :, None] * along[:, None, :]
        reduced[:, i, i + 1 :] = along
    effects = reduced[:, :, -1]
    identity = np.broadcast_to(np.eye(width), (groups, width, width))
    solved = np.linalg.solve(reduced[:, :, :-1], np.dstack([identity, effects]))
    return Fit(
        np.where(kept, solved[:, :, -1], np.nan),
        np.where(kept, (solved[:, :, :-1] ** 2).sum(axis=2), np.nan),
        effects,
        (triangles[:, :, -1] ** 2).sum(axis=1),
    )

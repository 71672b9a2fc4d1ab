"""The groups among the columns of a matrix."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from numbers import Integral

import numpy as np
import pandas as pd

from tilewise.correlate.groups import find
from tilewise.correlate.groups.evidence import Evidence
from tilewise.correlate.measures.vectors import InMemory
from tilewise.correlate.prepare.samples import Samples
from tilewise.correlate.prepare.transforms import TRANSFORMS, check_values
from tilewise.library.arguments import Labelled, as_matrix, one_of, using_threads, whole_number
from tilewise.library.correlations import Matrix
from tilewise.runtime.errors import InputError, quoted


@dataclass(frozen=True, repr=False)
class GroupedStudy:
    """This is what `find_groups` found.

    Attributes:
        groups: A row for each sample, with `group`, `confidence`, and `k2`, `k3` and so on.
        evidence: A row for each group at each k, with its `size` and `verdict`.
        prepared: The values that were grouped, as `prepare` gives them.
        k: The chosen number of groups, which is 1 where there is no evidence of any.
    """

    groups: pd.DataFrame
    evidence: pd.DataFrame
    prepared: pd.DataFrame
    k: int

    def __repr__(self) -> str:
        chosen = self.evidence[self.evidence["k"] == self.k]
        each = ", ".join(map("{} ({})".format, chosen["size"], chosen["verdict"]))
        alone = "no evidence of groups" if len(self.evidence) else "not cut"
        found = f"{self.k} groups: {each}" if self.k > 1 else alone
        return f"<{len(self.groups):,} samples, {found}>"


def find_groups(
    x: Matrix,
    clusters: int | Iterable[int] | None = None,
    *,
    transform: str = "auto",
    seed: int = 1,
    threads: int | None = None,
) -> GroupedStudy:
    """Prepare a matrix of features by samples, and find the groups among the samples.

    Args:
        x: An array or a data frame of counts, intensities or logs. NaN is a missing value.
        clusters: The numbers of groups to try, by default 2 to 8. A single number is the choice.
        transform: As for `prepare`.
        seed: The same seed gives the same groups, in whatever order the samples are.
        threads: How many cores to use. The default is all.

    >>> import numpy as np
    >>> x = np.random.default_rng(1).normal(size=(500, 30))
    >>> x[:100, :10] += 3
    >>> find_groups(x)
    <30 samples, 2 groups: 20 (clear), 10 (clear)>
    """
    given = (
        [] if clusters is None else [*clusters] if isinstance(clusters, Iterable) else [clusters]
    )
    asked = sorted({whole_number(k, "clusters") for k in given})
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"seed cannot be {seed!r}; give a whole number of 0 or more")
    prepared = prepare(x, transform, threads=threads)
    with using_threads(threads) as count:
        found = find.find_groups([InMemory(prepared.to_numpy().T)], asked, seed, count, "x")
    evidence = pd.DataFrame(found.evidence, columns=[field.name for field in fields(Evidence)])
    groups = pd.DataFrame(found.columns(), prepared.columns)
    return GroupedStudy(groups, evidence, prepared, found.k)


def prepare(x: Matrix, transform: str = "auto", *, threads: int | None = None) -> pd.DataFrame:
    """Filter, scale and transform a matrix of features by samples, as a job does before all else.

    Args:
        x: An array or a data frame. NaN is a missing value.
        transform: "auto" gives counts the filter, TMM and log2 CPM of "log_tmm", gives skewed
            values a generalised logarithm, and leaves others alone. Or "none", "log2", "log_cpm".
        threads: How many cores to use. The default is all.

    Returns:
        A data frame, whose index has the features that are kept. For an array, those are the rows'
        numbers. `attrs["preparation"]` says what was seen and done.

    >>> prepare([[0, 1], [3, 7]], "log2").to_numpy().tolist()
    [[0.0, 1.0], [2.0, 3.0]]
    """
    given, how = as_matrix(x, "x"), TRANSFORMS[one_of(transform, TRANSFORMS, "transform")]
    check_values(transform, given.values, lambda row, column: f"x, {given.place(row, column)}")
    values = how.on_reading(given.values.astype(np.float64, copy=False))
    with using_threads(threads) as count:
        largest = float(np.fmax.reduce(values, axis=None, initial=-np.inf))
        done = how.fit(_samples(given, values, count), largest)
    rows = np.arange(len(values)) if done.kept is None else np.flatnonzero(done.kept)
    values = done.apply(values[rows], slice(None)) if done.apply else values[rows]
    index = rows if given.index is None else given.index[rows]
    prepared = pd.DataFrame(values, index, given.columns, copy=False)
    prepared.attrs["preparation"] = done.description
    prepared.attrs["is_of_counts"] = done.is_of_counts
    if symbols := getattr(x, "attrs", {}).get("symbols"):
        prepared.attrs["symbols"] = symbols
    return prepared


def _samples(given: Labelled, values: np.ndarray, threads: int) -> Samples:
    def place(i: int) -> str:
        return f"x: column {i if given.columns is None else quoted(str(given.columns[i]))}"

    return Samples("x", values.shape, lambda span: values[:, span].T.copy(), place, threads)

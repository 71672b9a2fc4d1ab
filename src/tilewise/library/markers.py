"""What sets groups apart, and placing new samples by it."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tilewise.correlate.cluster.partitions import indicators
from tilewise.correlate.interpret import assignment, enrichment
from tilewise.correlate.interpret.moderated import against_the_rest
from tilewise.correlate.interpret.spellings import Named, find_features
from tilewise.correlate.prepare.submatrix import submatrices
from tilewise.correlate.prepare.sums import Sums
from tilewise.correlate.read.gene_sets import read_gene_sets
from tilewise.library.arguments import Labelled, as_matrix
from tilewise.library.correlations import Matrix
from tilewise.library.samples import as_levels, check_complete
from tilewise.runtime.errors import InputError, located
from tilewise.runtime.paths import existing_file


def find_markers(x: Matrix, groups: Any, *, trend: bool | None = None) -> pd.DataFrame:
    """Test every feature of each group against all other samples, by limma's moderated t.

    Args:
        x: Logs, as features by samples. NaN is a missing value.
        groups: Each sample's group.
        trend: Whether the prior variance follows the mean, as it should for counts. By default it
            does if `prepare` made these values from counts.

    Returns:
        The columns of a job's `markers.tsv`, with each group's most raised features first.

    >>> import numpy as np
    >>> x = np.random.default_rng(1).normal(size=(100, 10))
    >>> x[7, :5] += 5
    >>> find_markers(x, ["a"] * 5 + ["b"] * 5).id[:1].tolist()
    [7]
    """
    given, _, levels, sums = _grouped(x, groups)
    if len(levels) < 2:
        raise InputError("groups has one group only; markers take two or more")
    trend = getattr(x, "attrs", {}).get("is_of_counts", False) if trend is None else trend
    ids = np.arange(len(given.values)) if given.index is None else given.index
    symbols = {"symbol": found} if (found := _named(x, given)[1]) else {}
    tables = (
        pd.DataFrame({"group": level, "id": ids, **own._asdict(), **symbols}).iloc[own.order]
        for level, own in zip(levels, against_the_rest(sums, trend), strict=True)
    )
    return pd.concat(tables, ignore_index=True)


def enrich(
    markers: pd.DataFrame, gene_sets: Mapping[str, Collection[str]] | str | os.PathLike[str]
) -> pd.DataFrame:
    """Test gene sets for each group's markers, against all the features that were tested.

    Args:
        markers: What `find_markers` gives, whole.
        gene_sets: The path of a GMT file, or each set's genes by its name.

    Returns:
        The columns of a job's `enrichment.tsv`. `attrs["matched"]` says how many genes matched.

    >>> import numpy as np
    >>> x = np.random.default_rng(1).normal(size=(100, 10))
    >>> from tilewise import find_markers
    >>> x[:3, :5] += 9
    >>> enrich(find_markers(x, ["a"] * 5 + ["b"] * 5), {"first": [0, 1, 2]}).overlap.tolist()
    [3, 0]
    """
    if not {"group", "id", "t", "q_value"} <= {*getattr(markers, "columns", ())}:
        raise InputError("markers lacks group, id, t or q_value; give what find_markers returns")
    if not isinstance(gene_sets, Mapping):
        gene_sets = read_gene_sets(Path(existing_file(gene_sets, "gene_sets")))
    sets = {name: [*map(str, genes)] for name, genes in gene_sets.items()}
    rows, matched = list[tuple[Any, ...]](), ""
    for group, own in markers.groupby("group", sort=False):
        symbols = [*own["symbol"].fillna("").astype(str)] if "symbol" in own else []
        with located("gene_sets: "):
            found = enrichment.GeneSets.match(sets, [*map(str, own["id"])], symbols)
        tested = enrichment.enrich([found], own["t"].to_numpy(), own["q_value"].to_numpy())
        rows, matched = rows + [(group, *row) for row in tested], found.description
    table = pd.DataFrame(rows, columns=["group", *enrichment.Enriched._fields])
    table.attrs["matched"] = matched
    return table


def assign(x: Matrix, groups: Any, new: Matrix) -> pd.DataFrame:
    """Place new samples in the groups of a cohort.

    Args:
        x: The cohort's prepared values, as features by samples.
        groups: Each of its samples' group.
        new: Features by samples, or one sample as a series, on any scale. Between data frames,
            the features are matched by id or symbol, and some may be absent.

    Returns:
        A row for each new sample, with `group` and `confidence`. Both are missing for a sample
        that resembles no group.

    >>> import numpy as np
    >>> x = np.random.default_rng(1).normal(size=(200, 22))
    >>> x[:40, ::2] += 3
    >>> assign(x[:, 2:], ["a", "b"] * 10, np.exp(x[:, :2])).group.tolist()
    ['a', 'b']
    """
    given, codes, levels, sums = _grouped(x, groups)
    other = as_matrix(new := new.to_frame() if isinstance(new, pd.Series) else new, "new")
    own, theirs, places = _named(x, given), _named(new, other), np.arange(len(given.values))
    if given.index is not None and other.index is not None:
        places = find_features(own, theirs)
    elif len(other.values) != len(places):
        raise InputError("new has another number of features than x; give both as data frames")
    with located("new: "):
        assignment.check_shared(places, own[0], theirs[0])
    rows = assignment.features_to_use(sums, places >= 0)
    known, values = (
        part.astype(float) for part in (given.values[rows], other.values[places[rows]])
    )
    found = assignment.assign(known, codes, values)
    named = pd.Categorical.from_codes(found.groups, levels)
    return pd.DataFrame({"group": named, "confidence": found.confidence}, other.columns)


def _grouped(x: Matrix, groups: Any) -> tuple[Labelled, np.ndarray, list[Any], Sums]:
    given = as_matrix(x, "x")
    samples = given.values.shape[1] if given.columns is None else given.columns
    codes, levels = as_levels(groups, samples, "groups")
    check_complete(codes < 0, "groups")
    sums = Sums.of(submatrices(given.values), len(given.values), indicators(codes))
    return given, codes, levels, sums


def _named(x: Matrix, given: Labelled) -> Named:
    ids = range(len(given.values)) if given.index is None else given.index.tolist()
    symbols = getattr(x, "attrs", {}).get("symbols", {})
    return [*map(str, ids)], [symbols.get(name, "") for name in ids if symbols]

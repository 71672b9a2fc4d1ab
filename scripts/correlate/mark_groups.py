"""Test each group against the rest in every feature, and keep the values that the figures show."""

from pathlib import Path

import numpy as np

from tilewise.correlate.arithmetic import highest
from tilewise.correlate.cluster.partitions import indicators
from tilewise.correlate.interpret.components import MOST_VARIABLE, Components
from tilewise.correlate.interpret.moderated import against_the_rest, leading_markers
from tilewise.correlate.prepare.sums import Sums, take_rows
from tilewise.correlate.store.cohort import Cohort
from tilewise.correlate.store.components import write_components
from tilewise.correlate.store.contrasts import write_contrasts
from tilewise.correlate.store.groups import read_groups
from tilewise.io.rounded import write_rows
from tilewise.runtime.job import run

_HIGHER, _LOWER = 10, 5  # Of each group, on the page


def mark_groups(
    blocks: Path, groups: Path, markers: Path, top: Path, profiles: Path, components: Path
) -> None:
    cohort, (_, found) = Cohort(blocks), read_groups(groups)
    ids, symbols = cohort.features, cohort.names.symbols
    sums = Sums.of(cohort.read(), len(ids), indicators(found.groups))
    contrasts = against_the_rest(sums, has_trend=cohort.names.preparation["is_of_counts"])
    write_contrasts(markers, contrasts, [own.order for own in contrasts], ids, symbols)
    best = [np.append(highest(own.t, _HIGHER), highest(-own.t, _LOWER)) for own in contrasts]
    write_contrasts(top, contrasts, best, ids, symbols)

    leading = leading_markers(contrasts, sums.counts.sum(axis=1))
    variable = highest(sums.whole_scatter, MOST_VARIABLE)
    rows = np.union1d(variable, np.array([*leading], int))
    values = take_rows(cohort.read(), rows, cohort.shape)
    write_components(components, cohort.samples, Components.of(values[np.isin(rows, variable)]))
    write_rows(
        profiles,
        ["group", "id", "symbol", *cohort.samples],
        (
            (group + 1, ids[i], "".join(symbols[i : i + 1]), *values[rows.searchsorted(i)].tolist())
            for i, group in leading.items()
        ),
    )


if __name__ == "__main__":
    run(mark_groups)

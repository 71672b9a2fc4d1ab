"""Write the features that set each group apart."""

from pathlib import Path

from tilewise.correlate.interpret.markers import best_markers
from tilewise.correlate.interpret.moments import CACHED_VALUES
from tilewise.correlate.store.cohort import Cohort
from tilewise.correlate.store.groups import read_groups
from tilewise.correlate.store.markers import write_markers
from tilewise.runtime.job import run


def mark_groups(blocks: Path, groups: Path, markers: Path) -> None:
    cohort, (_, found) = Cohort(blocks), read_groups(groups)
    chosen = {found.k: found.groups} if found.k > 1 else {}
    best = best_markers(cohort.read(CACHED_VALUES), cohort.features, chosen)
    rows = (((group + 1,), marker) for (_, group), own in best.items() for marker in own)
    write_markers(markers, ["group"], rows, cohort.symbols)


if __name__ == "__main__":
    run(mark_groups)

"""Write the features that set each cluster of a tree apart."""

from pathlib import Path

from tilewise.correlate.interpret.markers import best_markers
from tilewise.correlate.store.cohort import Cohort
from tilewise.correlate.store.cuts import read_cuts
from tilewise.correlate.store.markers import write_markers
from tilewise.runtime.job import run


def find_markers(blocks: Path, clusters: Path, markers: Path) -> None:
    cohort, (_, cuts) = Cohort(blocks), read_cuts(clusters)
    found = best_markers(cohort.read(), cohort.features, cuts)
    rows = (((k, cluster + 1), marker) for (k, cluster), own in found.items() for marker in own)
    write_markers(markers, ["k", "cluster"], rows, cohort.symbols)


if __name__ == "__main__":
    run(find_markers)

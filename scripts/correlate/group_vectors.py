"""Find the groups among the samples, or the features, with the evidence for each."""

from pathlib import Path

from tilewise.correlate.groups.find import find_groups
from tilewise.correlate.interpret.moments import z_scores
from tilewise.correlate.store.cohort import Cohort
from tilewise.correlate.store.groups import write_groups
from tilewise.runtime.job import run


def group_vectors(
    name: str, blocks: Path, cuts: list[int], seed: int, groups: Path, threads: int
) -> None:
    """Features are grouped by their pattern, whatever their level and spread."""
    cohort = Cohort(blocks)
    vectors = cohort.blocks if cohort.between == "samples" else [*map(z_scores, cohort.blocks)]
    write_groups(groups, cohort.ids, find_groups(vectors, cuts, seed, threads, f"correlate.{name}"))


if __name__ == "__main__":
    run(group_vectors)

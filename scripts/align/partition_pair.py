"""Cut a large pair of ontologies into pairs of sub-ontologies."""

import logging
from math import ceil
from pathlib import Path

from tilewise.align.partition import partition
from tilewise.align.store import count_entities, open_ontology, write_ontology
from tilewise.runtime.errors import counted
from tilewise.runtime.job import run

log = logging.getLogger("tilewise")


def partition_pair(
    source: Path, target: Path, background: list[Path], parts: str, part_size: int, folder: Path
) -> None:
    """Write `I.source.parquet` and `I.target.parquet` for each part, unless there is only one."""
    folder.mkdir(parents=True, exist_ok=True)
    entities = count_entities(source) + count_entities(target)
    count = ceil(entities / part_size) if parts == "auto" else min(int(parts), entities // 2)
    if count <= 1:
        return
    sides = open_ontology(source), open_ontology(target)
    found = partition(*sides, [open_ontology(path) for path in background], count)
    for i, part in enumerate(found):
        for role, side, members in zip(["source", "target"], sides, part, strict=True):
            write_ontology(folder / f"{i}.{role}.parquet", side.subset(members))
    sizes = [len(a) + len(b) for a, b in found]
    log.debug(
        f"{entities:,} entities in {counted(count, 'part')} of {min(sizes):,} to {max(sizes):,}"
    )


if __name__ == "__main__":
    run(partition_pair)

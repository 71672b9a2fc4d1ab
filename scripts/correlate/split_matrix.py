"""Choose the samples, prepare and join the parsed studies, correct their batches, choose their
features, and write the blocks."""

import logging
import re
import shutil
from itertools import compress, groupby
from pathlib import Path

import numpy as np

from tilewise.correlate.prepare.join import study_names
from tilewise.correlate.prepare.names import make_unique
from tilewise.correlate.prepare.variance import most_variable
from tilewise.correlate.read import ids
from tilewise.correlate.read.design import Listed, read_design
from tilewise.correlate.read.inputs import check_columns
from tilewise.correlate.read.settings import DesignSettings
from tilewise.correlate.read.source import Source
from tilewise.correlate.store.cohort import Names
from tilewise.correlate.store.correction import Correction
from tilewise.correlate.store.designs import DesignRecord
from tilewise.correlate.store.done import Done
from tilewise.correlate.store.joined import Joined
from tilewise.correlate.store.layout import Layout
from tilewise.correlate.store.limits import check_run
from tilewise.correlate.store.settings import SplitSettings
from tilewise.correlate.store.study import Study
from tilewise.correlate.store.subset import subset_of
from tilewise.io.tsv import write_lines
from tilewise.runtime.errors import clipped
from tilewise.runtime.job import run

log = logging.getLogger("tilewise")


def split_matrix(
    matrices: list[Path],
    parts: list[Path],
    settings: SplitSettings,
    design: DesignSettings,
    record: DesignRecord,
    blocks: Path,
    description: Path,
    threads: int,
) -> None:
    """`parts` are folders from `parse_part`, those of a study in one parent. Without them, the one
    matrix is parsed here, which spares a job."""
    blocks.mkdir(parents=True, exist_ok=True)
    if parts:
        parsed = [[*map(Study.load_part, own)] for _, own in groupby(parts, lambda p: p.parent)]
    else:
        parsed = [[Study.parse(matrices[0], settings, blocks / "parsed", threads)]]
    studies = [
        Study.of_parts(own, blocks / "parsed" / f"again-{i}", threads)
        for i, own in enumerate(parsed)
    ]
    sources = [study.source for study in studies]
    check_columns(sources, settings)
    listed = _listed(sources, matrices)
    decided = read_design(listed, design)
    joined = Joined(_subsets(studies, decided.kept, blocks / "parsed"), threads)
    ids.report_repeats(matrices[0], sources[0].features, renamed=settings.between == "features")

    available = joined.feature_count
    top = min(settings.top_variable or available, available)
    vectors = len(joined.samples) if settings.between == "samples" else top
    check_run(" and ".join(map(str, matrices)), vectors, settings, blocks)
    correction = Correction.make(joined, decided) if decided.batch else None
    if top < available:
        joined.keep(most_variable(joined.read, available, top))

    layout = joined.write_blocks(blocks)
    layout.write(blocks)
    done = Done(joined, decided, correction, available)
    _names(joined, listed.among(decided.kept), done).write(blocks)
    _remove_orphans(blocks, layout)

    write_lines(description, lines := [*done.lines(layout.blocks)])
    for line in lines:
        log.info(clipped(line))
    if record.path:
        record.write(listed, decided)


def _listed(sources: list[Source], matrices: list[Path]) -> Listed:
    return Listed(
        [sample for source in sources for sample in source.samples],
        np.repeat(study_names(matrices), [len(source.samples) for source in sources]).tolist(),
        {
            name: [c for s in sources for c in s.annotations.get(name, [""] * len(s.samples))]
            for source in sources
            for name in source.annotations
        },
    )


def _subsets(studies: list[Study], kept: list[bool], folder: Path) -> list[Study]:
    edges = np.cumsum([len(study.source.samples) for study in studies])
    return [
        subset_of(study, own, folder / f"subset-{i}")
        for i, (study, own) in enumerate(
            zip(studies, np.split(np.array(kept), edges), strict=False)
        )
    ]


def _names(joined: Joined, listed: Listed, done: Done) -> Names:
    sources, is_used = [study.source for study in joined.studies], joined.places[0] >= 0
    symbols = {
        feature: symbol
        for source in reversed(sources)
        for feature, symbol in zip(source.features, source.symbols, strict=False)
    }
    first = sources[0].symbols or [symbols.get(name, "") for name in sources[0].features if symbols]
    return Names(
        joined.settings.between,
        joined.samples,
        [*compress(make_unique(sources[0].features), is_used)],
        [*compress(first, is_used)],
        listed.studies,
        np.concatenate([study.amounts.library_sizes for study in joined.studies]).tolist(),
        listed.embedded,
        done.record(),
    )


def _remove_orphans(blocks: Path, layout: Layout) -> None:
    """Remove parsed values that have been copied, and the ranks and tiles of vanished blocks."""
    if not any(file.startswith("parsed") for files in layout.files for file in files):
        shutil.rmtree(blocks / "parsed", ignore_errors=True)
    current = set(layout.names)
    for path in list(blocks.parent.rglob("*_*")):
        if not current.issuperset(re.findall(r"[0-9a-f]+_\d+", path.name)) and path.is_file():
            path.unlink()


if __name__ == "__main__":
    run(split_matrix)

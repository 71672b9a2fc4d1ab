"""Prepare and join the parsed studies, choose their features, and write the blocks."""

import logging
import re
import shutil
from itertools import compress, groupby
from pathlib import Path

import numpy as np

from tilewise.correlate.prepare.join import study_names
from tilewise.correlate.prepare.names import make_unique
from tilewise.correlate.prepare.preparation import VALUES
from tilewise.correlate.prepare.variance import most_variable
from tilewise.correlate.read import ids
from tilewise.correlate.read.description import describe_join
from tilewise.correlate.read.inputs import check_columns
from tilewise.correlate.store.cohort import Names
from tilewise.correlate.store.joined import Joined
from tilewise.correlate.store.layout import Layout
from tilewise.correlate.store.limits import check_run
from tilewise.correlate.store.settings import SplitSettings
from tilewise.correlate.store.study import Study
from tilewise.io.tsv import write_lines
from tilewise.runtime.errors import clipped, counted
from tilewise.runtime.job import run

log = logging.getLogger("tilewise")


def split_matrix(
    matrices: list[Path],
    parts: list[Path],
    settings: SplitSettings,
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
    joined = Joined(studies, threads)
    ids.report_repeats(matrices[0], sources[0].features, renamed=settings.between == "features")
    lines = []
    for source, preparation in zip(sources, joined.preparations, strict=True):
        lines += [*source.describe(), VALUES + preparation.description]
    lines += describe_join(sources, joined.shared)

    available = joined.feature_count
    top = min(settings.top_variable or available, available)
    vectors = len(joined.samples) if settings.between == "samples" else top
    check_run(" and ".join(map(str, matrices)), vectors, settings, blocks)
    if top < available:
        joined.keep(most_variable(joined.read, available, top))

    layout = joined.write_blocks(blocks)
    layout.write(blocks)
    _names(joined, matrices).write(blocks)
    _remove_orphans(blocks, layout)

    used = counted(top, "feature") if top == available else f"the {top:,} most variable features"
    lines.append(f"using {used}, in {counted(layout.blocks, 'block')} of {settings.between}")
    write_lines(description, lines)
    for line in lines:
        log.info(clipped(line))


def _names(joined: Joined, matrices: list[Path]) -> Names:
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
        np.repeat(study_names(matrices), [len(source.samples) for source in sources]).tolist(),
        np.concatenate([study.amounts.library_sizes for study in joined.studies]).tolist(),
        {
            name: [c for s in sources for c in s.annotations.get(name, [""] * len(s.samples))]
            for source in sources
            for name in source.annotations
        },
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

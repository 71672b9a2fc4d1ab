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
from tilewise.correlate.read.description import describe, describe_join
from tilewise.correlate.read.roles import check_ignored
from tilewise.correlate.store.cohort import write_names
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
        studies = [Study.of_parts(own) for _, own in groupby(parts, lambda part: part.parent)]
    else:
        studies = [Study.parse(matrices[0], settings, blocks / "parsed", threads)]
        studies[0].source.finish()
    sources = [study.source for study in studies]
    check_ignored([source.table for source in sources], settings.ignore_columns)
    joined = Joined(studies, threads)
    ids.report_repeats(matrices[0], sources[0].features, renamed=settings.between == "features")
    lines = []
    for source, preparation in zip(sources, joined.preparations, strict=True):
        lines += [*describe(source), VALUES + preparation.description]
    lines += describe_join(sources, joined.shared)

    available = joined.feature_count
    top = min(settings.top_variable or available, available)
    vectors = len(joined.samples) if settings.between == "samples" else top
    check_run(" and ".join(map(str, matrices)), vectors, settings, blocks)
    if top < available:
        joined.keep(most_variable(joined.read, available, top))

    layout = joined.write_blocks(blocks)
    layout.write(blocks)
    features = list(compress(make_unique(sources[0].features), joined.places[0] >= 0))
    study_of_sample = np.repeat(study_names(matrices), [len(s.samples) for s in sources]).tolist()
    sizes = np.concatenate([study.amounts.library_sizes for study in studies]).tolist()
    write_names(blocks, settings.between, joined.samples, features, study_of_sample, sizes)
    _remove_orphans(blocks, layout)

    used = counted(top, "feature") if top == available else f"the {top:,} most variable features"
    lines.append(f"using {used}, in {counted(layout.blocks, 'block')} of {settings.between}")
    write_lines(description, lines)
    for line in lines:
        log.info(clipped(line))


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

"""Step 1b: the parsed studies are joined, their features are chosen, and they become blocks."""

import hashlib
import logging
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from itertools import compress, groupby
from pathlib import Path

import numpy as np

from tilewise import fingerprint
from tilewise.blocks import write_block
from tilewise.correlate import ids
from tilewise.correlate.account import describe, describe_join
from tilewise.correlate.cohort import write_names
from tilewise.correlate.join import Joined, study_names
from tilewise.correlate.layout import BLOCK_NAME, Layout, count_blocks, equal_spans
from tilewise.correlate.limits import check_run
from tilewise.correlate.parse import Study
from tilewise.correlate.roles import check_ignored
from tilewise.correlate.settings import SplitSettings
from tilewise.correlate.transforms import most_variable
from tilewise.errors import counted

log = logging.getLogger(__name__)

Written = tuple[str, int, list[Path]]  # A block's name, width and files


def split_matrix(
    matrices: list[Path],
    parts: list[Path],
    settings: SplitSettings,
    blocks: Path,
    account: Path,
    threads: int,
) -> None:
    """Make the blocks, and say how the input was read.

    `parts` are folders from `parse_part`, those of a study in one parent. Without them, the one
    matrix is parsed here, which spares a job.
    """
    blocks.mkdir(parents=True, exist_ok=True)
    if parts:
        studies = [Study.of_parts([*own]) for _, own in groupby(parts, lambda part: part.parent)]
    else:
        studies = [Study.parse(matrices[0], settings, False, 0, 1, blocks / "parsed", threads)]
        studies[0].source.finish()
    sources = [study.source for study in studies]
    check_ignored([source.table for source in sources], settings.ignore_columns)
    joined = Joined(studies)
    ids.report_repeats(matrices[0], sources[0].features, renamed=settings.between == "features")

    shared = [places >= 0 for places in joined.places]
    available = joined.feature_count
    top = min(settings.top_variable or available, available)
    vectors = len(joined.samples) if settings.between == "samples" else top
    check_run(" and ".join(map(str, matrices)), vectors, settings, blocks)
    if top < available:
        joined.keep(most_variable(joined.bands, available, top))

    layout = _write_blocks(joined, blocks)
    features = list(compress(ids.make_unique(sources[0].features), joined.places[0] >= 0))
    study_of_sample = np.repeat(study_names(matrices), [len(s.samples) for s in sources]).tolist()
    write_names(blocks, settings.between, joined.samples, features, study_of_sample)
    _remove_orphans(blocks, layout)

    def lines(limit: int) -> Iterator[str]:
        for source in sources:
            yield from describe(source, limit)
        yield from describe_join(sources, shared, limit)
        used = "every feature" if top == available else f"the {top:,} most variable features"
        used += "" if settings.transform == "none" else f" after {settings.transform}"
        yield f"using {used}, in {counted(layout.blocks, 'block')} of {settings.between}"

    log.info("\n  ".join(lines(limit=8)))
    account.write_text("\n".join([*lines(limit=sys.maxsize), ""]), encoding="utf-8")


def _write_blocks(joined: Joined, folder: Path) -> Layout:
    if joined.settings.between == "samples":
        length = joined.feature_count
        written = [
            block for i in range(len(joined.studies)) for block in _of_samples(joined, i, folder)
        ]
    else:
        length, written = len(joined.samples), list(_of_features(joined, folder))
    names, widths, files = map(list, zip(*written, strict=True))
    relative = [[os.path.relpath(path, folder) for path in paths] for paths in files]
    layout = Layout(length, names, widths, relative)
    layout.write(folder)
    return layout


def _of_samples(joined: Joined, study: int, folder: Path) -> Iterator[Written]:
    """A block never spans two studies, so it stays the same when one is added."""
    settings, own, length = joined.settings, joined.spans[study], joined.feature_count
    pieces = joined.studies[study].pieces
    if settings.vectors_in_columns:
        spans = [piece.columns for piece in pieces if piece.path.parent == pieces[0].path.parent]
    else:
        samples = own.stop - own.start
        spans = equal_spans(
            samples, count_blocks(settings.blocks, samples, length, settings.is_network)
        )
    stem = _digest(joined, [study], len(spans))
    for i, span in enumerate(spans):
        paths = [folder / f"{stem}_{i}.parquet"]
        if settings.vectors_in_columns and joined.is_as_parsed(study):
            paths = [piece.path for piece in pieces if piece.columns == span]
        else:
            window = slice(own.start + span.start, own.start + span.stop)
            write_block(paths[0], joined.take(slice(0, length), window))
        yield f"{stem}_{i}", span.stop - span.start, paths


def _of_features(joined: Joined, folder: Path) -> Iterator[Written]:
    settings, features, length = joined.settings, joined.feature_count, len(joined.samples)
    count = count_blocks(settings.blocks, features, length, settings.is_network)
    stem = _digest(joined, range(len(joined.studies)), count)
    for i, span in enumerate(equal_spans(features, count)):
        path = folder / f"{stem}_{i}.parquet"
        write_block(path, joined.take(span, slice(0, length)).T)
        yield path.stem, span.stop - span.start, [path]


def _digest(joined: Joined, studies: Iterable[int], blocks: int) -> str:
    """Of all that decides the blocks of these studies."""
    code = fingerprint.of_source("correlate")
    digest = hashlib.sha256(f"{code} {joined.settings} {blocks}".encode())
    for i in studies:
        source = joined.studies[i].source
        digest.update(os.fsencode(f"{source.path} {source.stamp}") + joined.places[i].tobytes())
    return digest.hexdigest()[:12]


def _remove_orphans(blocks: Path, layout: Layout) -> None:
    """Pieces that have been copied into blocks, and the ranks and tiles of blocks that are gone."""
    if not any(file.startswith("parsed") for files in layout.files for file in files):
        shutil.rmtree(blocks / "parsed", ignore_errors=True)
    current = set(layout.names)
    for path in list(blocks.parent.rglob("*_*")):
        if not current.issuperset(re.findall(BLOCK_NAME, path.name)) and path.is_file():
            path.unlink()

"""Step 1: the input file becomes blocks.

Strips of rows go straight from the parser into the blocks. They rest in a scratch file first only
if a step must see the whole matrix, or if its shape cannot be known in advance.
"""

import json
import logging
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from math import comb
from pathlib import Path

import numpy as np

from tilewise.blocks import block_writer, write_block
from tilewise.correlate import ids
from tilewise.correlate.expression import Expression
from tilewise.correlate.layout import Layout, count_blocks, write_ids
from tilewise.correlate.reading import describe
from tilewise.correlate.settings import SplitSettings
from tilewise.correlate.spool import Band, Spool
from tilewise.correlate.transforms import TRANSFORMS, most_variable, sample_totals
from tilewise.errors import InputError, counted, quoted
from tilewise.text.chunks import estimate_lines, size_in_advance
from tilewise.text.strips import count_rows

log = logging.getLogger(__name__)


def split_matrix(
    matrix: Path, settings: SplitSettings, blocks: Path, account: Path, threads: int
) -> None:
    """Split an expression matrix into equal blocks of vectors, and say how it was read."""
    blocks.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=blocks) as scratch:
        source = Expression(matrix, settings, Path(scratch))
        write = _write_streamed if _can_stream(source) else _write_spooled
        layout, kept = write(source, blocks, threads)

    if settings.between == "samples":
        write_ids(blocks, source.samples)
    else:
        write_ids(blocks, np.array(ids.make_unique(source.features), object)[kept].tolist())
    layout.write(blocks)
    features = np.array(ids.make_unique(source.features), object)[kept].tolist()
    studies = [matrix.name] * len(source.samples)
    (blocks / "names.json").write_text(
        json.dumps({"samples": source.samples, "features": features, "studies": studies})
    )
    used = "every feature" if kept.all() else f"the {kept.sum():,} most variable features"
    use = f"using {used}, in {counted(layout.blocks, 'block')} of {settings.between}"
    log.info("\n  ".join([*describe(source, limit=8), use]))
    account.write_text("\n".join([*describe(source, limit=sys.maxsize), use, ""]), encoding="utf-8")


def _can_stream(source: Expression) -> bool:
    settings = source.settings
    needs_whole = settings.top_variable or TRANSFORMS[settings.transform].per_million
    # Rows that are features cannot be counted in advance, since any may be an annotation.
    rows_unknown = settings.samples_in == "columns" and settings.between == "features"
    return not (needs_whole or rows_unknown or size_in_advance(source.table.text) is None)


def _plan(source: Expression, vectors: int, length: int, folder: Path) -> Layout:
    """The layout, once it is clear that the run is possible. A large run states its needs."""
    settings = source.settings
    if vectors < 2:
        raise InputError(
            f"{source.path}: comparing {settings.between} takes two or more, not {vectors}; "
            "check samples_in and top_variable"
        )
    layout = Layout(vectors, length, count_blocks(settings.blocks, vectors, length))
    needs = (
        f"{source.path}: {vectors:,} {settings.between} make {comb(vectors, 2):,} pairs, "
        f"which need {layout.disk_bytes / 1e9:,.1f} GB of disk for each method and "
        f"{layout.tree_bytes / 1e9:,.1f} GB of memory for a tree"
    )
    fewer = "set top_variable" if settings.between == "features" else "check samples_in"
    if vectors > settings.max_vectors:
        raise InputError(f"{needs}; {fewer}, or raise max_vectors from {settings.max_vectors:,}")
    if layout.disk_bytes > (free := shutil.disk_usage(folder).free):
        raise InputError(
            f"{needs}, but {free / 1e9:,.1f} GB of disk is free; {fewer}, or make room"
        )
    if layout.disk_bytes > 1e9:
        log.info(needs)
    return layout


def _write_streamed(source: Expression, folder: Path, threads: int) -> tuple[Layout, np.ndarray]:
    """Gives the layout, and a mask of the features in the blocks."""
    strips = map(TRANSFORMS[source.settings.transform].apply, source.rows(threads))
    if source.settings.vectors_in_columns:  # Then the rows decide only the number of blocks.
        layout = _plan(
            source,
            len(source.columns),
            estimate_lines(source.table.text, source.table.newline),
            folder,
        )
        _write_columns(strips, layout, folder)
        layout = replace(layout, length=len(source.row_ids))
    else:
        layout = _plan(source, count_rows(source.table, threads), len(source.columns), folder)
        _write_rows(strips, layout, folder)
    return layout, np.ones(len(source.features), bool)


def _write_spooled(source: Expression, folder: Path, threads: int) -> tuple[Layout, np.ndarray]:
    with tempfile.TemporaryFile(dir=folder) as scratch:
        spool = Spool(scratch, len(source.columns), source.settings.samples_in == "rows")
        for rows in source.rows(threads):
            spool.append(rows)
        return _write_from(spool, source, folder)


def _write_from(spool: Spool, source: Expression, folder: Path) -> tuple[Layout, np.ndarray]:
    settings, transform = source.settings, TRANSFORMS[source.settings.transform]
    samples, features = len(source.samples), len(source.features)
    totals = sample_totals(spool, samples) if transform.per_million else None
    if totals is not None and not totals.all():
        empty = int(totals.argmin())
        raise InputError(
            f"{source.place_of_sample(empty)}: transform {settings.transform} cannot take sample "
            f"{quoted(source.samples[empty])}, whose counts sum to 0; remove the sample"
        )

    def transformed() -> Iterator[Band]:
        for band in spool:
            scaled = band.values if totals is None else band.values / totals[band.samples] * 1e6
            yield replace(band, values=transform.apply(scaled))

    top = min(settings.top_variable or features, features)
    kept = most_variable(transformed, features, top) if top < features else np.ones(features, bool)
    shape = (samples, top) if settings.between == "samples" else (top, samples)
    layout = _plan(source, *shape, folder)

    chosen = (
        band.values[kept[band.features]] if top < features else band.values
        for band in transformed()
    )
    rows = (values.T if spool.samples_in_rows else values for values in chosen)
    (_write_columns if settings.vectors_in_columns else _write_rows)(rows, layout, folder)
    return layout, kept


def _write_columns(strips: Iterable[np.ndarray], layout: Layout, folder: Path) -> None:
    """Vectors are columns, so every strip adds to every block."""
    with ExitStack() as stack:
        writers = [
            (
                stack.enter_context(block_writer(folder / f"{i}.parquet", span.stop - span.start)),
                span,
            )
            for i, span in enumerate(layout.spans)
        ]
        for strip in filter(len, strips):
            for append, span in writers:
                append(strip[:, span])


def _write_rows(strips: Iterable[np.ndarray], layout: Layout, folder: Path) -> None:
    """Vectors are rows, so the blocks fill one after another."""
    vectors = (row for strip in strips for row in strip)
    room = np.empty((layout.width, layout.length))
    for i, span in enumerate(layout.spans):
        block = room[: span.stop - span.start]
        for row in block:
            row[:] = next(vectors)
        write_block(folder / f"{i}.parquet", block.T)
    if next(vectors, None) is not None:  # This also lets the reader finish its checks.
        raise InputError(f"{folder}: the input changed while it was being read; run again")

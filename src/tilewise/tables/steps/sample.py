"""A uniform sample of an exact size, in one pass.

The random numbers follow the rows, so the blocks play no part. Only blocks with a chosen row are
read.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import islice

import numpy as np

from tilewise.runtime.threads import ordered_map
from tilewise.tables.columns import take
from tilewise.tables.groups import Groups, encode
from tilewise.tables.run import Run, Statistic
from tilewise.tables.table import Block, Table


def sample(table: Table, run: Run, fraction: float | None, n: int | None, seed: int) -> Statistic:
    table = run.stored(table)

    def partial(part: int, parts: int) -> tuple[Block, ...]:
        if not table.blocks:
            return ()
        start, stop = (len(table.blocks) * i // parts for i in (part, part + 1))
        chosen = zip(table.blocks, _chosen_rows(table, run, fraction, n, seed), strict=True)
        wanted = ((block, rows) for block, rows in islice(chosen, start, stop) if len(rows))
        batches = ordered_map(lambda of: take(table.read(of[0]), of[1]), wanted, run.threads)
        return run.store(batches, table.schema).blocks

    def finish(partials: Iterable[tuple[Block, ...]]) -> Table:
        blocks = (block for found in partials for block in found)
        return Table.of_blocks(table.schema, blocks).grouped_as(table)

    return Statistic(partial, finish)


def _chosen_rows(
    table: Table, run: Run, fraction: float | None, n: int | None, seed: int
) -> Iterator[np.ndarray]:
    """Return the chosen rows of each block."""
    from tilewise.tables.selection import choose  # The check and the merge do without numba.

    groups = Groups(table.schema, table.groups)

    def numbers() -> Iterator[np.ndarray]:
        if not table.groups:
            yield from (np.zeros(block.rows, np.int32) for block in table.blocks)
            return
        keys = run.select(table, table.groups)
        coded = ordered_map(lambda b: encode(keys.read(b), table.groups), table.blocks, run.threads)
        yield from (groups.number(found)[codes] for codes, found in coded)

    sizes = np.zeros(0, np.int64)
    for found in numbers():
        sizes = np.bincount(found, minlength=len(groups)) + np.pad(
            sizes, (0, len(groups) - len(sizes))
        )
    if fraction is None:
        places = np.minimum(sizes, n or 0)
    else:  # Rounded down, as in dplyr; but exactly, so that 0.29 of 100 is 29.
        share = Fraction(str(fraction))
        places = (sizes.astype(object) * share.numerator // share.denominator).astype(np.int64)
    if empty := int((places == 0).sum()):
        run.note(f"{empty:,} of {len(sizes):,} groups are too small to give a row")
    random = np.random.default_rng(seed)
    for found in numbers():
        yield np.flatnonzero(choose(found, random.random(len(found)), sizes, places))

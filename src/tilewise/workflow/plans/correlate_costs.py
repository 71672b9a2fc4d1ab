"""What the steps of `correlate` cost: their threads, memory and time, and their groups."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tilewise.correlate.measures import MEASURES
from tilewise.correlate.store.layout import SMALL_PART, Layout
from tilewise.correlate.store.settings import SplitSettings
from tilewise.workflow.internals import Inputs, Wildcards
from tilewise.workflow.resources import Estimate, Needs, Resources, per_input_byte
from tilewise.workflow.section import Job

# Tiles that take fewer core seconds than this in all are computed by the job that merges them,
# since starting a job for each would take about as long.
_LIGHT_SECONDS = 5
_QUICK_SECONDS = 1
_RANKING_SECONDS = 4e-8  # For each value
_STORING_SECONDS = 4e-8  # For each pair
_SCREENING_SHARE = 0.5  # Of a tile's time, since a screen has single precision and stores nothing
_MOST_RANKS_HELD = 1 << 26


@dataclass(frozen=True)
class CorrelateCosts:
    """A resource cannot wait for the checkpoint, so these go by the layout as far as it is written.
    Snakemake asks again before a job starts."""

    resources: Resources
    job: Callable[[Wildcards], Job]
    layout: Callable[[Wildcards], Layout | None]

    def is_light(self, wildcards: Wildcards) -> bool:
        """Tell whether the tiles are too light for jobs. A number of blocks in the config asks for
        jobs all the same."""
        layout, on_ranks = self.layout(wildcards), MEASURES[wildcards.method].on_ranks
        if not layout or self.job(wildcards)["blocks"] != "auto":
            return False
        ranks = on_ranks * layout.vectors * layout.length
        return self._seconds(wildcards, layout) < _LIGHT_SECONDS and ranks <= _MOST_RANKS_HELD

    def parse(self) -> Needs:
        return self.resources.needs(_parse_memory, per_input_byte(3e-8))

    def split(self) -> Needs:
        return self.resources.needs(self._split_memory, per_input_byte(3e-8))

    def rank(self) -> Needs:
        return self.resources.needs(self._by_layout(lambda layout: layout.block_bytes), seconds=20)

    def rank_threads(self, wildcards: Wildcards) -> int:
        layout = self.layout(wildcards)
        return (
            self.resources.threads(layout.width * layout.length, 1 / layout.blocks) if layout else 1
        )

    def tile(self) -> Needs:
        return self.resources.needs(self._by_layout(_tile_memory), self._tile_seconds)

    def screen(self) -> Needs:
        return self.resources.needs(self._by_layout(_screening_memory), self._tile_seconds)

    def tile_threads(self, wildcards: Wildcards) -> int:
        """A dear measure keeps any number of threads busy. The other tiles spend much of their time
        reading, so they do better side by side."""
        layout, share = self.layout(wildcards), 1.0
        if layout and MEASURES[wildcards.method].seconds < 2e-10:
            share = layout.share_of_work(*_block_numbers(wildcards, layout))
        return self.busy_threads(wildcards, share)

    def busy_threads(self, wildcards: Wildcards, share: float = 1) -> int:
        layout = self.layout(wildcards)
        return self.resources.threads(layout.width**2 * layout.length / 100, share) if layout else 1

    def tile_priority(self, wildcards: Wildcards) -> int:
        """Tiles on the diagonal are half the work, so they fill the gaps at the end."""
        return int(wildcards.left != wildcards.right)

    def tile_row(self, wildcards: Wildcards) -> str:
        layout = self.layout(wildcards)
        assert layout
        row = layout.row_of(*_block_numbers(wildcards, layout))
        return self.resources.snakemake.group("tile_rows", wildcards.name, wildcards.method, row)

    def matrix(self) -> Needs:
        seconds = self._by_layout(lambda layout: _LIGHT_SECONDS + 4e-8 * layout.vectors**2)
        return self.resources.needs(self._matrix_memory, seconds)

    def matrix_threads(self, wildcards: Wildcards) -> int:
        """A quick matrix leaves a core to the groups, which would otherwise wait for it."""
        if not self.is_light(wildcards) or not (layout := self.layout(wildcards)):
            return 1
        has_groups = self.resources.snakemake.is_planned("group_vectors", wildcards.name)
        spares = has_groups and self._seconds(wildcards, layout) < _QUICK_SECONDS
        return max(self.busy_threads(wildcards) - spares, 1)

    def edges_threads(self, wildcards: Wildcards) -> int:
        return max(self.matrix_threads(wildcards), self.resources.threads(4e6))

    def reading_blocks(self, memory: float = 0, libraries_mb: int = 200) -> Needs:
        """Return the needs of a step that makes one pass over the blocks."""
        seconds = self._by_layout(lambda layout: 2e-8 * layout.vectors * layout.length)
        return self.resources.needs(memory, seconds, libraries_mb)

    def reading_matrix(self, libraries_mb: int) -> Needs:
        """Return the needs of a step that makes one pass over the matrix, and holds its index."""
        return self.resources.needs(
            lambda wildcards, input: min(input.size, 2.5e8) + 0.1 * input.size,
            per_input_byte(5e-9),
            libraries_mb,
        )

    def groups(self) -> Needs:
        seconds = self._by_layout(lambda layout: 10 + 6e-8 * layout.vectors * layout.length)
        return self.resources.needs(self._by_layout(_groups_memory), seconds, libraries_mb=350)

    def groups_threads(self, wildcards: Wildcards) -> int:
        """Up to a few hundred samples, the step takes less than the others that run beside it."""
        layout = self.layout(wildcards)
        return min(self.resources.threads(1e9), 4) if layout and layout.vectors > 700 else 1

    def markers(self) -> Needs:
        """It makes two passes, and holds several copies of the most variable features."""
        memory = self._by_layout(lambda layout: 4e4 * layout.vectors + 2e3 * layout.length)
        seconds = self._by_layout(lambda layout: 5 + 4e-8 * layout.vectors * layout.length)
        return self.resources.needs(memory, seconds, libraries_mb=250)

    def assignment(self) -> Needs:
        """Up to a few thousand features of each cohort are held, several times over."""

        def values(wildcards: Wildcards, input: Inputs) -> float:
            layout = self.layout(wildcards)
            return input.size + (layout.vectors * layout.length if layout else 0)

        return self.resources.needs(
            lambda wildcards, input: 1e8 + min(40 * values(wildcards, input), 2e9),
            lambda wildcards, input: 5 + 5e-8 * values(wildcards, input),
            libraries_mb=300,
        )

    def prepared(self) -> Needs:
        seconds = self._by_layout(lambda layout: 4e-8 * layout.vectors * layout.length)
        memory = self._by_layout(lambda layout: 3 * min(layout.blocks * layout.block_bytes, 2e8))
        return self.resources.needs(memory, seconds)

    def consensus(self) -> Needs:
        return self.resources.needs(
            per_input_byte(1, most=6e8),
            lambda wildcards, input: 5e-9 * input.size + 0.2 * self.job(wildcards)["resamples"],
        )

    def _seconds(self, wildcards: Wildcards, layout: Layout) -> float:
        """Estimate the core seconds of all a method's ranks and tiles."""
        ranks = MEASURES[wildcards.method].on_ranks * layout.vectors * layout.length
        each = _pair_seconds(wildcards, layout)
        each = (
            each * _SCREENING_SHARE if self.job(wildcards)["network"] else each + _STORING_SECONDS
        )
        return each * layout.vectors**2 / 2 + _RANKING_SECONDS * ranks

    def _by_layout(self, estimate: Callable[[Layout], float]) -> Estimate:
        return lambda wildcards, input: estimate(it) if (it := self.layout(wildcards)) else 0

    def _split_memory(self, wildcards: Wildcards, input: Inputs) -> float:
        """Unless the parsed values are sure to be the blocks, each is put together in memory."""
        job = self.job(wildcards)
        are_small = input.parts and all(Path(part, SMALL_PART).exists() for part in input.parts)
        as_read = job["transform"] in ("none", "log2") or (job["transform"] == "auto" and are_small)
        is_table = all(os.path.isfile(path) and not path.endswith(".h5ad") for path in job["input"])
        is_copied = job["top_variable"] or job["batch"] or not (as_read and is_table)
        is_copied = (
            is_copied or len(job["input"]) > 1 or not SplitSettings.of_job(job).vectors_in_columns
        )
        size = sum(map(os.path.getsize, input.files))
        block = min(6e8, 20 * size) if job["blocks"] == "auto" else 4 * size / job["blocks"]
        return bool(is_copied) * block + (0 if input.parts else _parse_memory(wildcards, input))

    def _tile_seconds(self, wildcards: Wildcards, input: Inputs) -> float:
        layout = self.layout(wildcards)
        return 2 * _pair_seconds(wildcards, layout) * layout.width**2 if layout else 0

    def _matrix_memory(self, wildcards: Wildcards, input: Inputs) -> float:
        if not (layout := self.layout(wildcards)):
            return 0
        ranks = MEASURES[wildcards.method].on_ranks * layout.blocks * layout.block_bytes
        tiles = _tile_memory(layout) + ranks if self.is_light(wildcards) else 0
        return max(3 * layout.matrix_rows_bytes, tiles)


def _parse_memory(wildcards: Wildcards, input: Inputs) -> float:
    """Only a workbook is read whole."""
    books = [path for path in input if path.lower().endswith((".xlsx", ".xlsm", ".xls"))]
    return 1e8 + 40 * sum(map(os.path.getsize, books))


def _tile_memory(layout: Layout) -> float:
    """With missing values, ranks are held whole and each pair has sums of its own."""
    return 0.4 * layout.block_bytes + 16 * layout.tile_bytes


def _groups_memory(layout: Layout) -> float:
    """Several copies are held of up to 8,000 features, for the landmarks and for one block."""
    return 30 * min(layout.length, 8000) * max(min(layout.vectors, 1000), layout.width)


def _screening_memory(layout: Layout) -> float:
    return 3 * layout.block_bytes + 1e9


def _pair_seconds(wildcards: Wildcards, layout: Layout) -> float:
    measure = MEASURES[wildcards.method]
    return layout.length * (measure.seconds_with_gaps if layout.has_gaps else measure.seconds)


def _block_numbers(wildcards: Wildcards, layout: Layout) -> tuple[int, int]:
    return layout.names.index(wildcards.left), layout.names.index(wildcards.right)

"""The plan of `tables`: which files each step reads, what it is made from, and what it costs."""

import os
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from tilewise.config.table_steps import make_plan
from tilewise.runtime import user_code
from tilewise.tables.plan import Source, TableJob, gets_text
from tilewise.workflow.internals import Inputs, Snakemake, Wildcards
from tilewise.workflow.recipes import Recipe, of_derived, of_files, of_steps
from tilewise.workflow.resources import Needs
from tilewise.workflow.section import Job, Section, count_parts, frozen

_MOST_THREADS = 4  # Each holds a block or two, and a job stays within 1 GB.
_QUICK_BYTES = 10_000_000  # A smaller file is read as soon as its head would be.


class TablesPlan(Section):
    key = "tables"

    def __init__(self, snakemake: Snakemake, jobs: dict[str, Job], source: str) -> None:
        super().__init__(snakemake, jobs, source)
        self.plans = frozen(
            snakemake, "PLANS", lambda: {name: make_plan(name, jobs[name], source) for name in jobs}
        )
        self._sources = {key: s for p in self.plans.values() for key, s in p.sources().items()}

    def results(self, name: str) -> list[str]:
        outputs = self.snakemake.outputs
        return outputs("run_steps", "result", name=name) + outputs("report_table", name=name)

    def known_extras(self, name: str) -> list[str]:
        """A small result's TSV is written along with it, and by a step of its own if it is lost."""
        (result,) = self.snakemake.outputs("run_steps", "result", name=name)
        (text,) = self.snakemake.outputs("write_text", name=name)
        if os.path.exists(text) or not self.snakemake.is_current(Path(result)):
            return []
        import pyarrow.parquet as pq  # Most runs do without it.

        try:
            stored = pq.read_metadata(result)
        except (OSError, ValueError):  # It was cut short, and is about to be made again.
            return []
        return [text] * gets_text(stored.num_rows, len(stored.schema.to_arrow_schema()))

    def files(self, name: str) -> list[str]:
        plan = self.plans[name]
        code = map(user_code.file_of, plan.functions())
        return [*(source.path for source in plan.sources().values()), *code]

    def users_code(self, name: str) -> object:
        """What a function reads may depend on the rows that it is given."""
        plan = self.plans[name]
        return plan.functions() and [plan.as_json(), of_files(*self.files(name))]

    # Reading

    def source_file(self, wildcards: Wildcards) -> str:
        return self._source(wildcards).path

    def source_settings(self, wildcards: Wildcards) -> str:
        return self._source(wildcards).as_json()

    def plans_to_check(self, wildcards: Wildcards, input: Inputs) -> list[str]:
        """It takes `input` so as not to be recorded: a new job must not cause a second reading."""
        plans = [plan for plan in self.plans.values() if wildcards.source in plan.sources()]
        is_quick = os.path.getsize(self.source_file(wildcards)) < _QUICK_BYTES
        return [] if is_quick else [plan.as_json() for plan in plans]

    def part_count(self, wildcards: Wildcards) -> int:
        source = self._source(wildcards)
        return count_parts(source.count_parts(), source.path)

    def parsed_parts(self, wildcards: Wildcards) -> list[str]:
        parts = self.part_count(wildcards)
        numbers = range(parts if parts > 1 else 0)
        return self.snakemake.outputs("read_part", source=wildcards.source, part=numbers)

    # Steps

    def steps(self, wildcards: Wildcards) -> str:
        return self._plan(wildcards).as_json()

    def blocks(self, wildcards: Wildcards) -> list[str]:
        return self.snakemake.outputs("read_table", source=[*self._plan(wildcards).sources()])

    def prepared(self, wildcards: Wildcards) -> list[str]:
        names = [wildcards.name] * self._plan(wildcards).needs_preparing()
        return self.snakemake.outputs("prepare_table", name=names)

    def partials(self, wildcards: Wildcards) -> list[str]:
        plan = self._plan(wildcards)
        parts = 0 if plan.spreading_step() is None else plan.source.count_parts()
        return self.snakemake.outputs("map_part", name=wildcards.name, part=range(parts))

    # Recipes

    def source_recipe(self, wildcards: Wildcards) -> Recipe:
        return of_files(self.source_file(wildcards)) | _reading_code()

    def result_recipe(self, wildcards: Wildcards) -> Recipe:
        """The three stages of a large job are one computation, and share this recipe."""
        return (
            of_derived("plan", asdict(self._plan(wildcards)))
            | of_files(*self.files(wildcards.name))
            | self.reads_recipe(wildcards)
            | _reading_code()
            | of_steps("tables/prepare_table", "tables/map_part", "tables/run_steps")
        )

    def text_recipe(self, wildcards: Wildcards) -> Recipe:
        return self.result_recipe(wildcards) | of_steps("tables/write_text")

    def report_recipe(self, wildcards: Wildcards) -> Recipe:
        return self.result_recipe(wildcards) | of_steps("tables/report_table")

    # Costs

    def threads(self, share: float) -> Callable[[Wildcards], int]:
        return lambda wildcards: min(
            self.resources.threads(self._text_bytes(wildcards) / 10, share), _MOST_THREADS
        )

    def needs(self, seconds_per_gb: float, most: float = 700e6, share: float = 1) -> Needs:
        def memory(wildcards: Wildcards, input: Inputs) -> float:
            is_light = hasattr(wildcards, "name") and self._plan(wildcards).is_light()
            limit = 120e6 * self.threads(share)(wildcards) if is_light else most
            return min(50e6 + 8 * self._text_bytes(wildcards), limit)

        return self.resources.needs(
            memory, lambda wildcards, input: seconds_per_gb * self._text_bytes(wildcards) / 1e9
        )

    def _plan(self, wildcards: Wildcards) -> TableJob:
        return self.named(self.plans, wildcards.name, "job")

    def _source(self, wildcards: Wildcards) -> Source:
        return self.named(self._sources, wildcards.source, "input")

    def _text_bytes(self, wildcards: Wildcards) -> int:
        """Return the size of the job's inputs, which for a compressed file is a guess."""
        if hasattr(wildcards, "name"):
            paths = [source.path for source in self._plan(wildcards).sources().values()]
        else:
            paths = [self.source_file(wildcards)]
        return sum(os.path.getsize(p) * (1 if count_parts(2, p) > 1 else 5) for p in paths)


def _reading_code() -> Recipe:
    return of_steps("tables/read_part", "tables/read_table")

"""The plan of `align`: which files each step reads, what it is made from, and what it costs."""

import json
import os
from dataclasses import asdict, fields
from pathlib import Path
from types import SimpleNamespace

from tilewise.align.batch import MatcherSettings, Pair, list_pairs, ontology_key
from tilewise.runtime.reads.reach import programs
from tilewise.workflow.internals import Inputs, Snakemake, Wildcards
from tilewise.workflow.recipes import Recipe, of_derived, of_files, of_settings, of_steps
from tilewise.workflow.resources import TIME_MARGIN
from tilewise.workflow.section import Job, Section, frozen

# The entities of both sides that `parts: auto` gives one job
_BUILTIN_PART_SIZE, _EXTERNAL_PART_SIZE = 100_000, 20_000
_FEWEST_BYTES_PER_ENTITY = 10  # Even compressed
_SMALL_BYTES = 20_000_000  # An ontology of this size is loaded or matched in seconds.


class AlignPlan(Section):
    key = "align"

    def __init__(self, snakemake: Snakemake, jobs: dict[str, Job], source: str) -> None:
        super().__init__(snakemake, jobs, source)
        self.pairs = frozen(
            snakemake,
            "PAIRS",
            lambda: {name: list_pairs(jobs[name], f"{source}, at align.{name}") for name in jobs},
        )
        self._ontologies = {name: self._ontologies_of(name) for name in jobs}
        self._programs = {name: self._programs_of(name) for name in jobs}

    def results(self, name: str) -> list[str]:
        outputs, pairs = self.snakemake.outputs, [*self.pairs[name]]
        alignments = outputs("merge_parts", "rdf", "sssom", "removed", name=name, pair=pairs)
        return outputs("summarise_batch", name=name) + alignments

    def files(self, name: str) -> list[str | None]:
        job, references = self.jobs[name], [pair.reference for pair in self.pairs[name].values()]
        others = [job["pairs"], *job["imports"].values(), *self._programs[name]]
        return [*self._ontologies[name].values(), *references, *others]

    def users_code(self, name: str) -> object:
        matcher = self.jobs[name]["matcher"]
        return matcher not in ("builtin", "logmap") and matcher

    # Inputs and params

    def ontology_file(self, wildcards: Wildcards) -> str:
        return self.named(self._ontologies, wildcards.name, "job")[wildcards.ontology]

    def import_files(self, wildcards: Wildcards) -> list[str]:
        return [*self.job(wildcards)["imports"].values()]

    def imports(self, wildcards: Wildcards) -> str:
        return json.dumps(self.job(wildcards)["imports"])

    def pair(self, wildcards: Wildcards) -> str:
        return json.dumps(asdict(self._pair(wildcards)))

    def loaded_pair(self, wildcards: Wildcards) -> dict[str, str]:
        pair = self._pair(wildcards)
        source, target = self._loaded(wildcards, [pair.source, pair.target])
        return {"source": source, "target": target}

    def loaded_background(self, wildcards: Wildcards) -> list[str]:
        return self._loaded(wildcards, self.job(wildcards)["background"])

    def part_size(self, wildcards: Wildcards) -> int:
        return _BUILTIN_PART_SIZE if self._is_builtin(wildcards) else _EXTERNAL_PART_SIZE

    def part_files(self, wildcards: Wildcards) -> dict[str, str]:
        if wildcards.part == "whole":
            return self.loaded_pair(wildcards)
        self.snakemake.wait_for("partition_pair", name=wildcards.name, pair=wildcards.pair)
        stem = self._parts_folder(wildcards) / wildcards.part
        return {side: f"{stem}.{side}.parquet" for side in ("source", "target")}

    def matcher_settings(self, wildcards: Wildcards, input: Inputs) -> str:
        """It takes `input` so as not to be recorded: a new time limit changes no result."""
        job = self.job(wildcards)
        return json.dumps({key.name: job[key.name] for key in fields(MatcherSettings)})

    def part_mappings(self, wildcards: Wildcards, input: Inputs = None) -> list[str]:
        parts = 0
        if not self._is_surely_whole(wildcards):
            parts = len([*self._parts_folder(wildcards).glob("*.source.parquet")])
        return self._of_pair("match_part", wildcards, part=range(parts) or "whole")

    def mappings_once_partitioned(self, wildcards: Wildcards) -> list[str]:
        self.snakemake.wait_for("partition_pair", name=wildcards.name, pair=wildcards.pair)
        return [str(self._parts_folder(wildcards)), *self.part_mappings(wildcards)]

    def matched(self, wildcards: Wildcards) -> list[str]:
        if self._is_surely_whole(wildcards):
            return self.part_mappings(wildcards)
        return self._of_pair("gather_parts", wildcards)

    def outcomes(self, wildcards: Wildcards) -> list[str]:
        pairs = [*self.named(self.pairs, wildcards.name, "job")]
        return self.snakemake.outputs("merge_parts", "outcome", name=wildcards.name, pair=pairs)

    # Recipes

    def ontology_recipe(self, wildcards: Wildcards) -> Recipe:
        return self._loading_recipe(wildcards, self.ontology_file(wildcards))

    def parts_recipe(self, wildcards: Wildcards) -> Recipe:
        job, pair = self.job(wildcards), self._pair(wildcards)
        return (
            self._loading_recipe(wildcards, pair.source, pair.target, *job["background"])
            | of_settings(job, "parts")
            | of_derived("part size", self.part_size(wildcards))
            | ({} if self._is_surely_whole(wildcards) else of_steps("align/partition_pair"))
        )

    def mappings_recipe(self, wildcards: Wildcards) -> Recipe:
        job = self.job(wildcards)
        return (
            self.parts_recipe(wildcards)
            | of_files(*self._programs[wildcards.name])
            | self.reads_recipe(wildcards)
            | of_settings(job, "matcher", "subsumptions")
            | of_steps("align/match_part")
        )

    def alignment_recipe(self, wildcards: Wildcards) -> Recipe:
        pair = of_derived(f"pair {wildcards.pair}", asdict(self._pair(wildcards)))
        return self.mappings_recipe(wildcards) | pair | of_steps("align/merge_parts")

    def report_recipe(self, wildcards: Wildcards) -> Recipe:
        recipe = of_steps("align/summarise_batch")
        for name, pair in self.named(self.pairs, wildcards.name, "job").items():
            recipe |= self.alignment_recipe(SimpleNamespace(name=wildcards.name, pair=name))
            recipe |= of_files(pair.reference)
        return recipe

    # Costs

    def loading_memory(self, wildcards: Wildcards, input: Inputs) -> float:
        is_compressed = input.file.endswith((".gz", ".bz2", ".xz", ".zst"))
        return (150 if is_compressed else 15) * input.size

    def matching_memory(self, wildcards: Wildcards, input: Inputs) -> float:
        own = 0 if self._is_builtin(wildcards) else 1e6 * self.job(wildcards)["matcher_memory"]
        return 60 * input.size + own

    def matching_seconds(self, wildcards: Wildcards, input: Inputs) -> float:
        """Estimate a matcher's time. An external one's limit is certain, and needs no margin."""
        job = self.job(wildcards)
        if self._is_builtin(wildcards):
            return 5e-6 * input.size
        return job["timeout"] * (1 + job["retries"]) / TIME_MARGIN

    def loading_group(self, wildcards: Wildcards) -> str | None:
        is_small = os.path.getsize(self.ontology_file(wildcards)) < _SMALL_BYTES
        return self.snakemake.group("small_jobs", wildcards.name, "load") if is_small else None

    def matching_group(self, wildcards: Wildcards) -> str | None:
        """A pair that the config cuts into parts is meant to be spread."""
        pair = self._pair(wildcards)
        is_small = sum(map(os.path.getsize, [pair.source, pair.target])) < _SMALL_BYTES
        if is_small and self._is_builtin(wildcards) and self._is_surely_whole(wildcards):
            return self.snakemake.group("small_jobs", wildcards.name, "match")
        return None

    def _ontologies_of(self, name: str) -> dict[str, str]:
        paths = [path for pair in self.pairs[name].values() for path in (pair.source, pair.target)]
        return {ontology_key(path): path for path in paths + self.jobs[name]["background"]}

    def _programs_of(self, name: str) -> list[str]:
        job = self.jobs[name]
        found = programs(job["matcher"]) if self.users_code(name) else []
        if jar := job["jar"]:
            found += [jar, *sorted(map(str, Path(jar).parent.glob("java-dependencies/*.jar")))]
        return found

    def _pair(self, wildcards: Wildcards) -> Pair:
        return self.named(self.named(self.pairs, wildcards.name, "job"), wildcards.pair, "pair")

    def _of_pair(self, rule: str, wildcards: Wildcards, **more: object) -> list[str]:
        return self.snakemake.outputs(rule, name=wildcards.name, pair=wildcards.pair, **more)

    def _parts_folder(self, wildcards: Wildcards) -> Path:
        return Path(self._of_pair("partition_pair", wildcards)[0])

    def _loaded(self, wildcards: Wildcards, paths: list[str]) -> list[str]:
        keys = [ontology_key(path) for path in paths]
        return self.snakemake.outputs("load_ontology", name=wildcards.name, ontology=keys)

    def _loading_recipe(self, wildcards: Wildcards, *paths: str) -> Recipe:
        files = of_files(*paths, *self.import_files(wildcards))
        return files | of_settings(self.job(wildcards), "imports") | of_steps("align/load_ontology")

    def _is_builtin(self, wildcards: Wildcards) -> bool:
        return bool(self.job(wildcards)["matcher"] == "builtin")

    def _is_surely_whole(self, wildcards: Wildcards) -> bool:
        """Small files need no job to find out that they stay whole."""
        job, pair = self.job(wildcards), self._pair(wildcards)
        if job["parts"] != "auto":
            return bool(job["parts"] == 1)
        size = sum(map(os.path.getsize, [pair.source, pair.target, *self.import_files(wildcards)]))
        return size < _FEWEST_BYTES_PER_ENTITY * self.part_size(wildcards)

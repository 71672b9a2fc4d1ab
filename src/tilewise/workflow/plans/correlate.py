"""The plan of `correlate`: which files each step reads, and what each result is made from."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from tilewise.correlate.cluster.linkages import LINKAGES
from tilewise.correlate.measures import MEASURES
from tilewise.correlate.store.layout import BLOCK_NAME, Layout
from tilewise.correlate.store.limits import tree_memory, why_no_tree
from tilewise.correlate.store.settings import SplitSettings
from tilewise.runtime import fingerprint
from tilewise.workflow.internals import Inputs, Snakemake, Wildcards
from tilewise.workflow.plans.correlate_costs import CorrelateCosts
from tilewise.workflow.plans.correlate_study import StudyPlan, divide_study, files_of_study
from tilewise.workflow.recipes import Recipe, of_derived, of_files, of_module, of_settings, of_steps
from tilewise.workflow.section import Job, Section, as_arguments, count_parts, stop

_MOST_PREPARED = 20_000_000  # Values, which take 160 MB


class CorrelatePlan(Section):
    key = "correlate"
    tables = (  # Those that are written with the report
        *("agreement", "associations", "cross_tables", "group_associations", "group_cross_tables"),
        *("hazards", "suggestions", "survival", "suspects", "unmatched"),
    )

    def __init__(self, snakemake: Snakemake, jobs: dict[str, Job], source: str) -> None:
        super().__init__(snakemake, jobs, source)
        self.costs = CorrelateCosts(self.resources, self.job, self._written_layout)
        networks = [name for name, job in jobs.items() if job["network"]]
        self.network_names = _one_of(networks)
        self.wildcards = {"method": _one_of(MEASURES), "linkage": _one_of(LINKAGES)}
        self.wildcards |= dict.fromkeys(["block", "left", "right"], BLOCK_NAME)
        self.study = StudyPlan(self, self.groups_recipe, self.group_markers_recipe)

    def results(self, name: str) -> list[str]:
        rules = [
            "group_vectors",
            "write_matrix",
            "build_tree",
            "cut_tree",
            "draw_heatmap",
            "write_report",
        ]
        if self.jobs[name]["network"]:
            rules = ["write_edges", "report_network"]
        description = self.snakemake.outputs("split_matrix", "description", name=name)
        return description + self._for_each_tree(name, rules) + self.study.results(name)

    def known_extras(self, name: str) -> list[str]:
        if not self._is_split(name):
            return []
        layout = self._written_layout(SimpleNamespace(name=name))
        return self._prepared(name, layout) if layout else self._last_prepared(name)

    def awaited(self, name: str) -> list[str]:
        return self.snakemake.outputs("gather_prepared", name=name)

    def files(self, name: str) -> list[str | None]:
        inputs = self.input_files(SimpleNamespace(name=name))
        return [*inputs, self.jobs[name]["annotations"], *self.study.files(name)]

    # Reading

    def input_files(self, wildcards: Wildcards) -> list[str]:
        return [file for study in self.job(wildcards)["input"] for file in files_of_study(study)]

    def study_input(self, wildcards: Wildcards, input: Inputs = None) -> str:
        return self._studies(wildcards)[wildcards.study]

    def study_files(self, wildcards: Wildcards) -> list[str]:
        return files_of_study(self.study_input(wildcards))

    def study_count(self, wildcards: Wildcards, input: Inputs) -> int:
        return len(self._studies(wildcards))

    def part_count(self, wildcards: Wildcards) -> int:
        return count_parts(self.job(wildcards)["parts"], self.study_input(wildcards))

    def parsed_parts(self, wildcards: Wildcards) -> list[str]:
        """List none where there would be one, as the job that makes the blocks then reads it."""
        parts = [
            path
            for study, file in self._studies(wildcards).items()
            for path in self.snakemake.outputs(
                "parse_part",
                name=wildcards.name,
                study=study,
                part=range(count_parts(self.job(wildcards)["parts"], file)),
            )
        ]
        return parts if len(parts) > 1 else []

    def parse_threads(self, wildcards: Wildcards) -> int:
        return self.resources.threads(1e9, 1 / len(self.parsed_parts(wildcards)))

    def split_threads(self, wildcards: Wildcards) -> int:
        return 1 if self.parsed_parts(wildcards) else self.resources.threads(8e6)

    def matrix_arguments(self, wildcards: Wildcards, input: Inputs) -> list[str]:
        return as_arguments(self.job(wildcards)["input"])

    def split_settings(self, wildcards: Wildcards) -> str:
        return json.dumps(asdict(SplitSettings.of_job(self.job(wildcards))))

    # Blocks and tiles. A param that takes `input` is not recorded, so a block's files may move.

    def blocks(self, wildcards: Wildcards) -> str:
        """Return the folder of blocks, once it has been written."""
        self.snakemake.wait_for("split_matrix", name=wildcards.name)
        return self.blocks_folder(wildcards, None)

    def blocks_folder(self, wildcards: Wildcards, input: Inputs) -> str:
        return self.snakemake.outputs("split_matrix", "blocks", name=wildcards.name)[0]

    def prepared_if_small(self, wildcards: Wildcards) -> list[str]:
        """Where only the cache is gone, a finished run's decision stands, as a new one would need
        the whole input read again."""
        name = wildcards.name
        (record,) = self.snakemake.outputs("write_provenance", section="correlate", name=name)
        if not self._written_layout(wildcards) and self._is_split(name) and Path(record).exists():
            return self._last_prepared(name)
        return self._prepared(name, self._layout(wildcards))

    def block_files(self, side: str) -> Callable[[Wildcards, Inputs], list[Path]]:
        def files(wildcards: Wildcards, input: Inputs) -> list[Path]:
            layout = self._layout(wildcards)
            return layout.paths(self.blocks(wildcards), layout.names.index(wildcards[side]))

        return files

    def ranks(self, wildcards: Wildcards) -> list[str]:
        """List the ranks of a tile's two blocks, if its measure takes ranks."""
        blocks = [wildcards.left, wildcards.right] * MEASURES[wildcards.method].on_ranks
        return self.snakemake.outputs("rank_block", name=wildcards.name, block=blocks)

    def compared_files(self, side: str) -> Callable[[Wildcards, Inputs], Sequence[Path | str]]:
        def files(wildcards: Wildcards, input: Inputs) -> Sequence[Path | str]:
            if not MEASURES[wildcards.method].on_ranks:
                return self.block_files(side)(wildcards, input)
            return self.snakemake.outputs("rank_block", name=wildcards.name, block=wildcards[side])

        return files

    def tiles(self, wildcards: Wildcards) -> list[str]:
        """List what a matrix waits for. No tile runs for a tree that will not fit."""
        too_large = tree_memory(self._layout(wildcards).vectors) > self.resources.memory_for_data()
        if too_large and self.snakemake.is_planned("build_tree", wildcards.name):
            return self.snakemake.outputs("refuse_tree", name=wildcards.name)
        return self._each_tile("compute_tile", wildcards)

    def screened_tiles(self, wildcards: Wildcards) -> list[str]:
        if not self.job(wildcards)["network"] or MEASURES[wildcards.method].is_distance:
            stop(
                f"{self._place(wildcards)}: edges need `network` and a correlation; "
                "add or choose one"
            )
        return self._each_tile("screen_tile", wildcards)

    def tiles_folder(self, wildcards: Wildcards, input: Inputs) -> list[Path]:
        """List the folder of the tiles, unless they are too light to have had jobs."""
        return [] if self.costs.is_light(wildcards) else [Path(input.done).parent]

    def tree_refusal(self, wildcards: Wildcards) -> str:
        vectors, between = self._layout(wildcards).vectors, self.job(wildcards)["between"]
        memory = self.resources.memory_for_data()
        return why_no_tree(self._place(wildcards), vectors, between, memory)

    def vector_count(self, wildcards: Wildcards, input: Inputs) -> int:
        return self._layout(wildcards).vectors

    def min_overlap(self, wildcards: Wildcards) -> int:
        """A network picks the largest of many values, which would come from the least overlap."""
        job = self.job(wildcards)
        return int(job["min_overlap"] or (10 if job["network"] else 3))

    def selection(self, wildcards: Wildcards) -> str:
        return json.dumps(self.job(wildcards)["network"])

    # Reports

    def survival(self, wildcards: Wildcards) -> str:
        given = self.job(wildcards)["survival"]
        return json.dumps(given if isinstance(given, dict) else {"is_off": not given})

    def marked(self, wildcards: Wildcards) -> list[str]:
        names = [wildcards.name] * (self.job(wildcards)["between"] == "samples")
        return self.snakemake.outputs("mark_groups", name=names)

    def annotations(self, wildcards: Wildcards) -> list[str]:
        return [*filter(None, [self.job(wildcards)["annotations"]])]

    def annotation_arguments(self, wildcards: Wildcards, input: Inputs) -> list[str]:
        return as_arguments(input.annotations)

    def reported(self, wildcards: Wildcards) -> list[str]:
        rules = ["choose_k", "cut_tree", "draw_heatmap"]
        if self.job(wildcards)["between"] == "samples":
            rules += ["mark_groups", "find_neighbours", "find_markers"]
        return self._for_each_tree(wildcards.name, rules) + self.study.results(wildcards.name)

    def network_summaries(self, wildcards: Wildcards) -> list[str]:
        methods = self.job(wildcards)["methods"]
        return self.snakemake.outputs("write_edges", "summary", name=wildcards.name, method=methods)

    def report_settings(self, wildcards: Wildcards) -> str:
        job = self.job(wildcards)
        keys = "between", "methods", "linkages", "resamples", "seed"
        files = [Path(path).name for path in job["gene_sets"]]
        named = {"gene_sets": files, "cohorts": [*job["assign"]]}
        return json.dumps({"name": wildcards.name} | {key: job[key] for key in keys} | named)

    # Recipes

    def part_recipe(self, wildcards: Wildcards) -> Recipe:
        settings = asdict(SplitSettings.of_job(self.job(wildcards)))
        return of_files(*self.study_files(wildcards)) | of_settings(settings) | _code("parse_part")

    def blocks_recipe(self, wildcards: Wildcards) -> Recipe:
        job = self.job(wildcards)
        settings = asdict(SplitSettings.of_job(job))
        files = of_files(*self.input_files(wildcards)) | of_settings(job, "input")
        others = [divide_study(study)[1] for study in job["input"]]  # The description names them.
        files |= of_derived("other files", fingerprint.of_text(str(others)))
        files |= self.study.design_recipe(wildcards)
        return files | of_settings(settings) | _code("parse_part", "split_matrix")

    def ranks_recipe(self, wildcards: Wildcards) -> Recipe:
        return _code("rank_block")

    def tile_recipe(self, wildcards: Wildcards) -> Recipe:
        job, measure = self.job(wildcards), MEASURES[wildcards.method]
        return (
            of_settings(
                job | {"min_overlap": self.min_overlap(wildcards)}, "min_overlap", "precision"
            )
            | _of_measure(wildcards.method)
            | _code("compute_tile", *["rank_block"] * measure.on_ranks)
        )

    def screening_recipe(self, wildcards: Wildcards) -> Recipe:
        settings = of_settings(self.job(wildcards), "min_overlap", "network")
        return settings | _of_measure(wildcards.method) | _code("screen_tile")

    def edges_recipe(self, wildcards: Wildcards) -> Recipe:
        return (
            self.blocks_recipe(wildcards) | self.screening_recipe(wildcards) | _code("write_edges")
        )

    def matrix_recipe(self, wildcards: Wildcards) -> Recipe:
        return self.blocks_recipe(wildcards) | self.tile_recipe(wildcards) | _code("write_matrix")

    def tree_recipe(self, wildcards: Wildcards) -> Recipe:
        return self.matrix_recipe(wildcards) | _code("build_tree")

    def clusters_recipe(self, wildcards: Wildcards) -> Recipe:
        settings = of_settings(self.job(wildcards), "clusters")
        return self.tree_recipe(wildcards) | settings | _code("cut_tree")

    def values_recipe(self, wildcards: Wildcards) -> Recipe:
        return self.blocks_recipe(wildcards) | _code("describe_values")

    def prepared_recipe(self, wildcards: Wildcards) -> Recipe:
        return self.blocks_recipe(wildcards) | _code("write_prepared")

    def groups_recipe(self, wildcards: Wildcards) -> Recipe:
        settings = of_settings(self.job(wildcards), "clusters", "seed")
        return self.blocks_recipe(wildcards) | settings | _code("group_vectors")

    def group_markers_recipe(self, wildcards: Wildcards) -> Recipe:
        return self.groups_recipe(wildcards) | _code("mark_groups")

    def figures_recipe(self, wildcards: Wildcards) -> Recipe:
        recipe = self.group_markers_recipe(wildcards) | self._annotations_recipe(wildcards)
        return recipe | _code("describe_values", "draw_figures")

    def neighbours_recipe(self, wildcards: Wildcards) -> Recipe:
        return self.matrix_recipe(wildcards) | _code("find_neighbours")

    def choice_recipe(self, wildcards: Wildcards) -> Recipe:
        cuts = self.clusters_recipe(wildcards) | self.groups_recipe(wildcards)
        return cuts | of_settings(self.job(wildcards), "resamples") | _code("choose_k")

    def markers_recipe(self, wildcards: Wildcards) -> Recipe:
        return self.clusters_recipe(wildcards) | _code("find_markers")

    def heatmap_recipe(self, wildcards: Wildcards) -> Recipe:
        shown = self._annotations_recipe(wildcards) | _label(wildcards.method)
        cuts = self.clusters_recipe(wildcards) | self.groups_recipe(wildcards)
        return cuts | shown | _code("describe_values", "draw_heatmap")

    def report_recipe(self, wildcards: Wildcards) -> Recipe:
        job = self.job(wildcards)
        if job["network"]:
            recipe, steps = _code("report_network"), [self.edges_recipe]
        else:
            recipe = _code("write_report", "mark_groups", "find_neighbours", "find_markers")
            recipe |= self.figures_recipe(wildcards) | self.study.recipe(wildcards)
            steps = [self.choice_recipe, self.heatmap_recipe]
        for method in job["methods"]:
            recipe |= _label(method)
            for step in steps:
                recipe |= step(SimpleNamespace(name=wildcards.name, method=method))
        return recipe | of_settings(job, "methods", "linkages")

    def record_recipe(self, wildcards: Wildcards) -> Recipe:
        return self.report_recipe(wildcards) | self.prepared_recipe(wildcards)

    def _annotations_recipe(self, wildcards: Wildcards) -> Recipe:
        return of_files(*self.annotations(wildcards)) | of_settings(self.job(wildcards), "survival")

    def _prepared(self, name: str, layout: Layout) -> list[str]:
        is_small = layout.vectors * layout.length <= _MOST_PREPARED
        return self.snakemake.outputs("write_prepared", name=name) if is_small else []

    def _last_prepared(self, name: str) -> list[str]:
        """List the prepared values if the last whole run wrote them unasked."""
        (flag,) = self.awaited(name)
        return [*map(str, self.snakemake.recorded_inputs(Path(flag)) or [])]

    def _is_split(self, name: str) -> bool:
        (description,) = self.snakemake.outputs("split_matrix", "description", name=name)
        return self.snakemake.is_current(Path(description))

    def _place(self, wildcards: Wildcards) -> str:
        return f"{self.source}, at correlate.{wildcards.name}"

    def _studies(self, wildcards: Wildcards) -> dict[str, str]:
        """Return each input under the name of its folder in the cache."""
        return {fingerprint.of_text(path): path for path in self.job(wildcards)["input"]}

    def _for_each_tree(self, name: str, rules: list[str]) -> list[str]:
        trees = {"method": self.jobs[name]["methods"], "linkage": self.jobs[name]["linkages"]}
        return [path for rule in rules for path in self.snakemake.outputs(rule, name=name, **trees)]

    def _each_tile(self, rule: str, wildcards: Wildcards) -> list[str]:
        layout, job = self._layout(wildcards), {"name": wildcards.name, "method": wildcards.method}
        return [self.blocks(wildcards)] + [
            path
            for i, j in ([] if self.costs.is_light(wildcards) else layout.tiles)
            for path in self.snakemake.outputs(
                rule, left=layout.names[i], right=layout.names[j], **job
            )
        ]

    def _layout(self, wildcards: Wildcards) -> Layout:
        self.snakemake.wait_for("split_matrix", name=wildcards.name)
        layout = self._written_layout(wildcards)
        assert layout
        return layout

    def _written_layout(self, wildcards: Wildcards) -> Layout | None:
        file = Path(self.blocks_folder(wildcards, None), "layout.json")
        return _read_layout(file, fingerprint.of_file(file)) if file.exists() else None


@cache
def _read_layout(file: Path, stamp: str) -> Layout | None:
    """Read a layout, unless it is in the form of other code, and so about to be written again."""
    try:
        return Layout.read(file.parent)
    except TypeError:
        return None


def _code(*steps: str) -> Recipe:
    return of_steps(*(f"correlate/{step}" for step in steps))


def _label(method: str) -> Recipe:
    return of_derived(f"label of {method}", MEASURES[method].label)


def _of_measure(method: str) -> Recipe:
    """Take a measure's code, and all of its row in the table that bears on its values."""
    measure = MEASURES[method]
    flags = [name for name, value in asdict(measure).items() if value is True]
    code = of_module(measure.module) | of_module(type(measure).__module__)
    return code | of_derived(f"measure {method}", flags)


def _one_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, names)) or "(?!)"

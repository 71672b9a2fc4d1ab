"""The plan of `optimize`: which files each step reads, what it is made from, and what it costs."""

import json
from collections.abc import Callable
from dataclasses import asdict, fields
from types import SimpleNamespace

from tilewise.optimize.checks import check_job, files_of
from tilewise.optimize.settings import Engine, Problem, SearchSettings
from tilewise.workflow.internals import Inputs, Snakemake, Wildcards
from tilewise.workflow.plans.correlate import CorrelatePlan
from tilewise.workflow.recipes import Recipe, of_files, of_settings, of_steps
from tilewise.workflow.section import Job, Section, as_arguments, frozen

# For each evaluation, with the algorithm's share. Only the user knows what one of their own takes.
_BUILT_IN_SECONDS = {"benchmark": 3e-4, "panel": 2e-3}


class OptimizePlan(Section):
    key = "optimize"

    def __init__(self, snakemake: Snakemake, jobs: dict[str, Job], cohorts: CorrelatePlan) -> None:
        super().__init__(snakemake, jobs, cohorts.source)
        self.cohorts = cohorts  # A gene panel is chosen from the blocks of a `correlate` job.
        self.problems = frozen(snakemake, "PROBLEMS", lambda: {n: self._checked(n) for n in jobs})
        self._files = frozen(
            snakemake, "PROBLEM_FILES", lambda: {n: files_of(p) for n, p in self.problems.items()}
        )
        # Taken out of the jobs, so that no result and no record depends on them.
        self._engines = {name: Engine(**job.pop("evaluator")) for name, job in jobs.items()}

    def results(self, name: str) -> list[str]:
        outputs = self.snakemake.outputs
        return outputs("merge_seeds", name=name) + outputs("report_search", name=name)

    def files(self, name: str) -> list[str]:
        problem = self.problems[name]
        if problem.kind == "panel":
            return [*self.cohorts.jobs[problem.source]["input"]]
        return self._files[name]

    def users_code(self, name: str) -> object:
        return self.problems[name].is_users_code and self.jobs[name]["problem"]

    # Inputs and params

    def cohort(self, wildcards: Wildcards) -> list[str]:
        problem = self._problem(wildcards)
        names = [problem.source] * (problem.kind == "panel")
        return self.snakemake.outputs("prepare_panel", name=names)

    def problem_files(self, wildcards: Wildcards) -> list[str]:
        return self.cohort(wildcards) or self.files(wildcards.name)

    def file_arguments(self, wildcards: Wildcards, input: Inputs) -> list[str]:
        return as_arguments(input.files)

    def as_json(self, key: str) -> Callable[[Wildcards], str]:
        return lambda wildcards: json.dumps(self.job(wildcards)[key])

    def search_settings(self, wildcards: Wildcards) -> str:
        return json.dumps(
            {key.name: self.job(wildcards)[key.name] for key in fields(SearchSettings)}
        )

    def engine(self, wildcards: Wildcards, input: Inputs) -> str:
        """It takes `input` so as not to be recorded: the engine changes no result."""
        return json.dumps(asdict(self._engines[wildcards.name]))

    def search_code(self, wildcards: Wildcards) -> str:
        return "".join(of_steps("optimize/search_seed").values())

    def each_seed(self, output: str) -> Callable[[Wildcards], list[str]]:
        return lambda wildcards: self.snakemake.outputs(
            "search_seed", output, name=wildcards.name, seed=self.job(wildcards)["seeds"]
        )

    # Recipes

    def panel_recipe(self, wildcards: Wildcards) -> Recipe:
        """Here the name is that of a `correlate` job."""
        return self.cohorts.blocks_recipe(wildcards) | of_steps("optimize/prepare_panel")

    def version_recipe(self, wildcards: Wildcards) -> Recipe:
        problem = self._problem(wildcards)
        recipe = of_files(*self.files(wildcards.name)) | of_settings(self.job(wildcards), "problem")
        if problem.kind == "panel":
            recipe |= self.panel_recipe(SimpleNamespace(name=problem.source))
        return recipe | self.reads_recipe(wildcards) | of_steps("optimize/note_version")

    def search_recipe(self, wildcards: Wildcards) -> Recipe:
        settings = of_settings(self.job(wildcards), *(key.name for key in fields(SearchSettings)))
        return self.version_recipe(wildcards) | settings | of_steps("optimize/search_seed")

    def front_recipe(self, wildcards: Wildcards) -> Recipe:
        settings = of_settings(self.job(wildcards), "seeds")
        return self.search_recipe(wildcards) | settings | of_steps("optimize/merge_seeds")

    def report_recipe(self, wildcards: Wildcards) -> Recipe:
        settings = of_settings(self.job(wildcards), "reference_point")
        return self.front_recipe(wildcards) | settings | of_steps("optimize/report_search")

    # Costs

    def search_threads(self, wildcards: Wildcards) -> int:
        return self._local_workers(wildcards) or 1

    def search_memory(self, wildcards: Wildcards, input: Inputs) -> float:
        job, problem = self.job(wildcards), self._problem(wildcards)
        engine, options = self._engines[wildcards.name], problem.options
        width = len(problem.variables) or max(problem.max_features, options.get("n_var", 30))
        record = job["evaluations"] * (200 + 32 * width)
        distances = 130 * job["population"] ** 2
        each = 5e7 if problem.kind in _BUILT_IN_SECONDS else engine.memory * 1e6
        own = {"processes": 0, "dask": 1e8, "spark": 8e8}[engine.engine]
        return record + distances + own + self._local_workers(wildcards) * each

    def search_seconds(self, wildcards: Wildcards, input: Inputs) -> float:
        engine = self._engines[wildcards.name]
        each = _BUILT_IN_SECONDS.get(self._problem(wildcards).kind, engine.seconds)
        elsewhere = 1 if engine.is_local else engine.workers or 1
        return self.job(wildcards)["evaluations"] * each / elsewhere

    def _checked(self, name: str) -> Problem:
        return check_job(self.jobs[name], self.cohorts.jobs, f"{self.source}, at optimize.{name}")

    def _problem(self, wildcards: Wildcards) -> Problem:
        return self.named(self.problems, wildcards.name, "job")

    def _local_workers(self, wildcards: Wildcards) -> int:
        """By default the seeds share the cores. On a cluster each seed has a submission's."""
        kind, engine = self._problem(wildcards).kind, self._engines[wildcards.name]
        if not engine.is_local or (kind, engine.engine) == ("benchmark", "processes"):
            return 0
        if self.snakemake.on_cluster:
            return engine.workers or self.resources.threads(1e9)
        seeds = len(self.job(wildcards)["seeds"])
        return engine.workers or max(1, (self.snakemake.cores or 1) // seeds)

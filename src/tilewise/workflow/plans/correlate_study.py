"""The plan of what a `correlate` job may have besides its matrix: a choice of samples, batches,
gene sets and other cohorts."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from types import SimpleNamespace

from tilewise.correlate.read.folders import divide_files
from tilewise.correlate.read.settings import DesignSettings
from tilewise.correlate.store.designs import DesignRecord
from tilewise.correlate.store.settings import SplitSettings
from tilewise.runtime.errors import InputError
from tilewise.runtime.paths import workflow_input
from tilewise.runtime.reads.states import STORE
from tilewise.workflow.internals import Inputs, Wildcards
from tilewise.workflow.recipes import Recipe, of_derived, of_files, of_settings, of_steps
from tilewise.workflow.section import Job, Section, as_arguments, frozen, stop

Recipes = Callable[[Wildcards], Recipe]


class StudyPlan:
    def __init__(self, section: Section, groups_recipe: Recipes, markers_recipe: Recipes) -> None:
        self._section = section
        self._groups_recipe, self._markers_recipe = groups_recipe, markers_recipe
        for name, job in section.jobs.items():
            _check_study(job, self._place(name))
        self._designs = frozen(
            section.snakemake,
            "DESIGNS",
            lambda: {name: _design_record(name, job) for name, job in section.jobs.items()},
        )

    def results(self, name: str) -> list[str]:
        job, outputs = self._section.jobs[name], self._section.snakemake.outputs
        return [
            *outputs("draw_figures", name=[] if job["network"] else name),
            *outputs("enrich_groups", name=name if job["gene_sets"] else []),
            *outputs("assign_cohort", name=name, cohort=[*job["assign"]]),
        ]

    def files(self, name: str) -> list[str]:
        job = self._section.jobs[name]
        cohorts = (files_of_study(cohort["input"]) for cohort in job["assign"].values())
        return [*job["gene_sets"], *(file for files in cohorts for file in files)]

    # Samples and batches. The annotations are no input, since not every edit to them counts.

    def design_settings(self, wildcards: Wildcards, input: Inputs) -> str:
        return json.dumps(asdict(_design_settings(self._section.job(wildcards))))

    def design_record(self, wildcards: Wildcards, input: Inputs) -> str:
        return json.dumps(asdict(self._designs[wildcards.name]))

    # Gene sets and other cohorts

    def gene_sets(self, wildcards: Wildcards) -> list[str]:
        if not (files := self._section.job(wildcards)["gene_sets"]):
            stop(f"{self._place(wildcards.name)}: enrichment needs `gene_sets`; add them")
        return [*files]

    def gene_set_arguments(self, wildcards: Wildcards, input: Inputs) -> list[str]:
        return as_arguments(input.gene_sets)

    def cohort_input(self, wildcards: Wildcards) -> str:
        return str(self._cohort(wildcards)["input"])

    def cohort_files(self, wildcards: Wildcards) -> list[str]:
        return files_of_study(self.cohort_input(wildcards))

    def cohort_settings(self, wildcards: Wildcards) -> str:
        """Its values are read as they are, since only their order counts."""
        plain = {"transform": "none", "blocks": "auto", "top_variable": None, "samples": True}
        job = self._section.job(wildcards) | self._cohort(wildcards) | plain
        return json.dumps(asdict(SplitSettings.of_job(job)))

    # Recipes

    def design_recipe(self, wildcards: Wildcards) -> Recipe:
        settings = of_settings(self._section.job(wildcards), "samples", "batch")
        return settings | of_derived("design", self._designs[wildcards.name].label)

    def enrichment_recipe(self, wildcards: Wildcards) -> Recipe:
        job = self._section.job(wildcards)
        sets = of_files(*job["gene_sets"]) | of_settings(job, "gene_sets")
        return self._markers_recipe(wildcards) | sets | of_steps("correlate/enrich_groups")

    def assignment_recipe(self, wildcards: Wildcards) -> Recipe:
        cohort = of_derived(f"cohort {wildcards.cohort}", self._cohort(wildcards))
        cohort |= of_files(*self.cohort_files(wildcards))
        return self._groups_recipe(wildcards) | cohort | of_steps("correlate/assign_cohort")

    def recipe(self, wildcards: Wildcards) -> Recipe:
        """Return those of the job's enrichment and of all its cohorts."""
        job = self._section.job(wildcards)
        recipe = self.enrichment_recipe(wildcards) if job["gene_sets"] else {}
        for cohort in job["assign"]:
            recipe |= self.assignment_recipe(SimpleNamespace(name=wildcards.name, cohort=cohort))
        return recipe | of_settings(job, "gene_sets", "assign")

    def _cohort(self, wildcards: Wildcards) -> Job:
        cohorts = self._section.job(wildcards)["assign"]
        return self._section.named(cohorts, wildcards.cohort, "cohort")

    def _place(self, name: str) -> str:
        return f"{self._section.source}, at correlate.{name}"


def files_of_study(study: str) -> list[str]:
    return divide_study(study)[0]


@cache
def divide_study(study: str) -> tuple[list[str], list[str]]:
    """Return the files of an input that are read, and the others."""
    try:
        files, others = divide_files(study)
        return [workflow_input(file, study) for file in files], others
    except InputError as error:
        stop(error)


def _check_study(job: Job, place: str) -> None:
    asked = [key for key in ("gene_sets", "assign") if job[key]]
    asked += ["survival"] * (isinstance(job["survival"], dict) and any(job["survival"].values()))
    if asked and (job["network"] or job["between"] == "features"):
        raise InputError(
            f"{place}: `{asked[0]}` is about groups of samples, which this job does not make; "
            "move it to a job without `network` and `between: features`"
        )


def _design_settings(job: Job) -> DesignSettings:
    return DesignSettings(job["annotations"], job["samples"], job["batch"])


def _design_record(name: str, job: Job) -> DesignRecord:
    if not (job["samples"] or job["batch"]):
        return DesignRecord()
    stamp = json.dumps(of_files(job["annotations"]))
    return DesignRecord.current(STORE / "designs" / name, _design_settings(job), stamp)

"""The plan of a whole run, which the Snakefile makes from its config."""

import logging
import sys
from collections.abc import Mapping
from typing import Any

from tilewise.config.files import check_yaml, find_default
from tilewise.config.location import WORKFLOW
from tilewise.config.schema import resolve
from tilewise.runtime.errors import InputError
from tilewise.runtime.threads import ONE_BLAS_THREAD
from tilewise.workflow.causes import why_again
from tilewise.workflow.failures import Explanations
from tilewise.workflow.folders import SECTIONS
from tilewise.workflow.internals import Inputs, Snakemake, Wildcards, make_records_marker
from tilewise.workflow.outdated import keep_last_good, set_aside_outdated
from tilewise.workflow.plans.align import AlignPlan
from tilewise.workflow.plans.correlate import CorrelatePlan
from tilewise.workflow.plans.optimize import OptimizePlan
from tilewise.workflow.plans.tables import TablesPlan
from tilewise.workflow.provenance import ProvenancePlan
from tilewise.workflow.resources import Resources
from tilewise.workflow.section import Section, frozen, stop


def default_config() -> str:
    try:
        return find_default()
    except InputError as error:
        stop(error)


class Plan:
    def __init__(
        self, config: Mapping[str, Any], workflow: Any, rules: Any, checkpoints: Any
    ) -> None:
        self.snakemake = snakemake = Snakemake(workflow, rules, checkpoints)
        self.is_module, self._explanations = bool(snakemake.module_name), Explanations()
        if not self.is_module:
            snakemake.take_over()
            snakemake.watch(self._explanations.take)
        snakemake.add_hooks(onstart=self._start, onsuccess=self._end, onerror=self._fail)
        try:
            source = ", ".join(map(check_yaml, snakemake.config_files)) or "the config"
            jobs = frozen(snakemake, "JOBS", lambda: resolve(config, source))
            self.correlate = CorrelatePlan(snakemake, jobs.get("correlate", {}), source)
            self.align = AlignPlan(snakemake, jobs.get("align", {}), source)
            self.tables = TablesPlan(snakemake, jobs.get("tables", {}), source)
            self.optimize = OptimizePlan(snakemake, jobs.get("optimize", {}), self.correlate)
        except InputError as error:
            stop(error)
        self.sections: dict[str, Section] = {name: getattr(self, name) for name in SECTIONS}
        self.provenance = ProvenancePlan(self.sections)
        self.needs, self.records = Resources(snakemake).needs, make_records_marker()

    def results(self, wildcards: Wildcards) -> list[str]:
        """List all that the config's jobs make by default."""
        return [
            path
            for section, plan in self.sections.items()
            for name in plan.jobs
            for path in plan.results(name)
            + plan.known_extras(name)
            + self.snakemake.outputs("write_provenance", section=section, name=name)
        ]

    def launch(self, wildcards: Wildcards, input: Inputs) -> list[str]:
        """Return the command that runs a step by name.

        Snakemake does not record a param that takes `input`, so moving the install reruns nothing.
        """
        return ["python" if self.snakemake.in_conda else sys.executable, str(WORKFLOW / "scripts")]

    def launch_on_one_blas_thread(self, wildcards: Wildcards, input: Inputs) -> list[str]:
        variables = (f"{name}={value}" for name, value in ONE_BLAS_THREAD.items())
        return ["env", *variables, *self.launch(wildcards, input)]

    def _start(self) -> None:
        if not self.is_module:
            self.snakemake.lift_rate_limit()
            self.snakemake.keep_track_of_jobs()
        for line in why_again(self.snakemake):
            self.snakemake.tell(logging.INFO, line)
        keep_last_good(self.snakemake)

    def _end(self) -> None:
        set_aside_outdated(self.snakemake)

    def _fail(self) -> None:
        self._end()
        # In these cases a job's own line went to another machine, or has scrolled away.
        if self.snakemake.on_cluster or self.snakemake.keeps_going:
            for line in self._explanations.lines():
                self.snakemake.tell(logging.ERROR, line)

"""The one module that touches Snakemake's internals, for which its version is pinned.

Whatever changes Snakemake's behaviour is in `take_over`, `lift_rate_limit` and
`keep_track_of_jobs`. None runs where tilewise is a module of another workflow.
"""

import ast
import io
import logging
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import redirect_stderr
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from snakemake.exceptions import WorkflowError, print_exception
from snakemake.io import IOFile, expand
from snakemake.iocontainers import Wildcards as SnakemakeWildcards
from snakemake.logging import logger
from snakemake.persistence import PersistenceBase
from snakemake.settings.types import DeploymentMethod

from tilewise.runtime.errors import InputError
from tilewise.runtime.machine import allocated_cores
from tilewise.workflow import slurm
from tilewise.workflow.folders import job_folder

Wildcards: TypeAlias = Any  # The values of a job's wildcards, as attributes
Inputs: TypeAlias = Any  # A job's input files: a list, with names as attributes and a total `size`


class Kind(Enum):
    BEGUN = auto()  # Snakemake is about to plan and run jobs.
    STARTED = auto()
    FINISHED = auto()
    FAILED = auto()
    COUNTED = auto()
    INTERRUPTED = auto()
    OPENING = auto()  # One of the workflow's own messages, from before any job
    NOTICE = auto()  # Any other of them
    ERROR = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Event:
    """This is one of Snakemake's messages, with what it says about jobs."""

    kind: Kind
    text: str = ""
    logs: dict[int, Path] = field(default_factory=dict)  # Of the jobs concerned, by their ids
    job: int | None = None
    done: int = 0
    total: int = 0


class Snakemake:
    """This is the running workflow, as far as the plans need to see it."""

    def __init__(self, workflow: Any, rules: Any, checkpoints: Any) -> None:
        self._workflow, self._rules, self._checkpoints = workflow, rules, checkpoints
        self.module_name: str = workflow.modifier.namespace or ""
        self.is_main_process: bool = workflow.is_main_process  # Not so in a job on a cluster
        self.config_files = [] if self.module_name else [*map(str, workflow.configfiles)]
        self.folder = Path.cwd()

    @property
    def on_cluster(self) -> bool:
        return self._workflow.non_local_exec or not self.is_main_process

    @property
    def in_conda(self) -> bool:
        return DeploymentMethod.CONDA in self._workflow.deployment_settings.deployment_method

    @property
    def keeps_going(self) -> bool:
        return bool(self._workflow.execution_settings.keep_going)

    @property
    def is_forced(self) -> bool:
        settings = self._workflow.dag_settings
        return bool(settings.forceall or settings.forcerun or settings.forcetargets)

    @property
    def cores(self) -> int | None:
        on_node = None if self.is_main_process else allocated_cores()
        return on_node or self._workflow.global_resources.get("_cores").value

    @property
    def targets(self) -> set[Path]:
        return {*map(Path, self._workflow.dag_settings.targets)}

    @property
    def memory_mb(self) -> int | None:
        """Return what `--resources mem_mb=N` gives."""
        return self._workflow.global_resources.get("mem_mb").value

    def outputs(self, rule: str, *names: str, **wildcards: object) -> list[str]:
        """List a rule's outputs of these names, or all, for every combination of the wildcards."""
        output = getattr(self._rules, rule).output
        return expand([output[name] for name in names] or [*output], **wildcards)

    def wait_for(self, checkpoint: str, **wildcards: str) -> None:
        """Have Snakemake call the input function again once this checkpoint has run."""
        getattr(self._checkpoints, checkpoint).get(**wildcards)

    def is_planned(self, rule: str, name: str) -> bool:
        """Tell whether the run has a job of this rule for the config's job of this name."""
        wanted = getattr(self._rules, rule).rule
        return any(job.rule is wanted and job.wildcards.name == name for job in self._jobs)

    def group(self, kind: str, *keys: object) -> str:
        """Name a group of jobs, of which `--group-components KIND=N` submits N together."""
        group = "-".join([kind, *map(str, keys)])
        self._workflow.parent_groupids[group] = kind
        return group

    def planned_outputs(self) -> dict[Path, bool]:
        """Return the outputs of the run's jobs, and for each whether its job is still to run."""
        is_real = not self._workflow.dryrun
        undone = {*self._workflow.dag.needrun_jobs(exclude_finished=is_real)} if self._jobs else ()
        return {Path(path): job in undone for job in self._jobs for path in job.output}

    def recorded_inputs(self, path: Path) -> list[Path] | None:
        """List the files that an output was made from, or return None if it is no job's."""
        record = self._record(path)
        return [*map(Path, record.input)] if record and record.rule else None

    def follows_results(self, path: Path) -> bool:
        """Tell whether a rule of another workflow made this file from results, directly or not."""
        inputs = (self.module_name and self.recorded_inputs(path)) or []
        return any(job_folder(source) or self.follows_results(source) for source in inputs)

    def recorded_recipe(self, path: Path) -> dict[str, str] | None:
        """Return the recipe by which an output was last made, whether or not it is still there."""
        record = self._record(path)
        recipes = [param for param in record.params or [] if param[:2] == "{'"] if record else []
        return ast.literal_eval(recipes[0]) if recipes else None

    def recipe(self, path: Path) -> dict[str, str] | None:
        """Return the recipe that an output's rule has for it now, which is empty if the output is
        no longer wanted. Another workflow's rules have none."""
        if not self._workflow.is_rule(name := self._record(path).rule):
            return {}
        if not (rule := self._workflow.get_rule(name)).is_producer(str(path)):
            return {}
        try:
            wildcards = SnakemakeWildcards(fromdict=rule.get_wildcards(str(path)))
            return recipe(wildcards) if callable(recipe := rule.params.get("recipe")) else None
        except (SystemExit, WorkflowError):  # The config no longer has it.
            return {}

    def has_current_recipe(self, path: Path) -> bool:
        return (recipe := self.recipe(path)) is None or recipe == self.recorded_recipe(path)

    def is_current(self, path: Path) -> bool:
        """Tell whether an output is there, with a record of the recipe that it has now."""
        return (
            path.exists()
            and self.recorded_inputs(path) is not None
            and self.has_current_recipe(path)
        )

    def watch(self, watcher: Callable[[Event], bool]) -> None:
        """Show each message to `watcher` first, and keep it off the terminal if that returns
        False. Snakemake's own log has them all."""
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler":
                handler.addFilter(lambda record: watcher(_event(record)))

    def tell(self, level: int, text: str) -> None:
        logger.log(level, text, extra={"event": None, "is_ours": True})

    def add_hooks(self, **hooks: Callable[[], None]) -> None:
        """Run these before the main workflow's `onstart`, `onsuccess` and `onerror`, which are the
        only ones that Snakemake runs, and which may not have been parsed yet."""
        workflow, execute = self._workflow, self._workflow.execute

        def both(ours: Callable[[], None], theirs: Callable[[Any], None], log: Any) -> None:
            ours()
            theirs(log)

        def execute_with_hooks(*arguments: Any, **options: Any) -> Any:
            for name, hook in hooks.items():
                setattr(workflow, f"_{name}", partial(both, hook, getattr(workflow, f"_{name}")))
            return execute(*arguments, **options)

        workflow.execute = execute_with_hooks

    def take_over(self) -> None:
        """Fit Snakemake to a process in which it runs this workflow alone."""
        # On a node, it would use every core that it can see for a group's jobs.
        if not self.is_main_process and allocated_cores():
            self._workflow.register_resource("_cores", allocated_cores())
        # It would import pandas, in a tenth of a small run, to ask if a param is a data frame.
        PersistenceBase._serialize_param_pandas = PersistenceBase._serialize_param_builtin
        while _on_parsing:
            _on_parsing.pop()(self)

    def lift_rate_limit(self) -> None:
        """The limit on job starts protects a queue. Locally it holds the run open for a second."""
        if self._workflow.local_exec:
            self._workflow.scheduler.job_rate_limiter = None

    def keep_track_of_jobs(self) -> None:
        """On a cluster, cancel also the jobs that are being checked, and settle those that SLURM
        has forgotten."""
        if not self._workflow.non_local_exec or self._workflow.dryrun:
            return
        executor, being_checked = self._workflow.scheduler._executor, list[Any]()
        if not hasattr(executor, "check_active_jobs"):
            return
        check, cancel = executor.check_active_jobs, executor.cancel_jobs
        is_slurm = self._workflow.executor_plugin.name == "slurm"

        async def check_all(active: list[Any]) -> AsyncIterator[Any]:
            being_checked[:] = active  # Meanwhile the executor's own list is empty.
            unsettled = [job async for job in check(active)]
            ended = slurm.forgotten([job.external_jobid for job in unsettled] * is_slurm)
            being_checked[:] = [job for job in unsettled if job.external_jobid not in ended]
            for job in unsettled:
                if not (state := ended.get(job.external_jobid)):
                    yield job
                elif state == "COMPLETED":
                    executor.report_job_success(job)
                else:
                    executor.report_job_error(job, msg=f"SLURM job {job.external_jobid}: {state}")
            if is_slurm:
                pause = min(executor.next_seconds_between_status_checks, slurm.longest_pause())
                executor.next_seconds_between_status_checks = pause

        def cancel_all(active: list[Any]) -> None:
            if jobs := {job.external_jobid: job for job in [*active, *being_checked]}:
                cancel([*jobs.values()])

        executor.check_active_jobs, executor.cancel_jobs = check_all, cancel_all

    @property
    def _jobs(self) -> Collection[Any]:
        return self._workflow.dag.jobs if self._workflow.dag is not None else ()

    def _record(self, path: Path) -> Any:
        return self._workflow.persistence.metadata(IOFile(str(path)))


def make_records_marker() -> Path:
    """Return a file that is as old as Snakemake's records of how each output was made.

    Snakemake trusts any result that it has no record of. As an input, this file reruns those.
    """
    marker = Path(".snakemake/metadata/tilewise")
    if not marker.exists():
        for folder in "incomplete", "metadata":  # The second alone would pass for an old layout.
            Path(".snakemake", folder).mkdir(parents=True, exist_ok=True)
        marker.touch()
    return marker


_on_parsing: list[Callable[[Snakemake], None]] = []


class Command:
    """This is Snakemake's command line, parsed and ready to run in this process."""

    def __init__(self, arguments: list[str]) -> None:
        from snakemake.cli import parse_args

        self.remarks = io.StringIO()  # Which profiles are in use, or why the arguments are wrong
        try:
            with redirect_stderr(self.remarks):
                self._parser, self._arguments = parse_args(arguments)
        except SystemExit as stop:
            if not stop.code:
                raise
            reason = self.remarks.getvalue().strip().splitlines()[-1].rpartition("rror: ")[2]
            raise InputError(
                f"{reason.rstrip('.')}; `tilewise --help` lists the usual arguments"
            ) from None
        except Exception as error:
            raise InputError(" ".join(str(error).split())) from None
        self.config_files = [*map(str, self._arguments.configfile or [])]
        if self._arguments.cores == 0:
            raise InputError("--cores cannot be 0; give 1 or more, or leave it out to use all")
        self.is_dry_run: bool = self._arguments.dryrun

    @property
    def asks_for_output(self) -> bool:
        """Tell whether an argument is there to make Snakemake print something as it runs."""
        given = self._arguments
        return bool(given.printshellcmds or given.debug_dag or given.logger)

    def take_quiet(self) -> bool:
        """Tell whether `--quiet` was given, and remove it, since it would empty the log too."""
        given, self._arguments.quiet = self._arguments.quiet, None
        return given is not None

    def run(self, on_parsing: Callable[[Snakemake], None]) -> bool:
        """Run it, and tell whether it succeeded. The Snakefile calls `on_parsing` as it starts."""
        from snakemake.cli import args_to_api

        _on_parsing.append(on_parsing)
        # This comes before the Snakefile can watch, and tells the user nothing.
        logger.addFilter(lambda record: not str(record.msg).startswith("Assuming unrestricted"))
        try:
            return bool(args_to_api(self._arguments, self._parser))
        except Exception as error:
            print_exception(error)
            return False


def _event(record: Any) -> Event:
    text = record.getMessage()
    match getattr(record, "event", None):
        case "workflow_started":
            return Event(Kind.BEGUN)
        case "job_info":
            logs = {record.jobid: Path(record.log[0])} if record.log else {}
            return Event(Kind.STARTED, record.rule_msg or "", logs, record.jobid)
        case "job_finished":
            return Event(Kind.FINISHED, job=record.job_id)
        case "job_error":
            logs = {record.jobid: Path(record.log[0])} if record.log else {}
            return Event(Kind.FAILED, record.rule_msg or "", logs)
        case "group_error":
            jobs = record.job_error_info
            return Event(
                Kind.FAILED, logs={j["jobid"]: Path(p) for j in jobs for p in j["log"][:1]}
            )
        case "run_info":
            return Event(Kind.COUNTED, total=record.stats["total"])
        case "progress":
            return Event(Kind.COUNTED, done=record.done, total=record.total)
    if hasattr(record, "is_ours"):
        return Event(Kind.NOTICE if record.levelno > logging.INFO else Kind.OPENING, text)
    if text.startswith(("Terminating processes on user request", "Will exit after finishing")):
        return Event(Kind.INTERRUPTED)
    return Event(Kind.ERROR if record.levelno >= logging.ERROR else Kind.OTHER, text)

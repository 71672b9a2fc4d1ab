"""Set up the search of one seed, run or resume it, and write what it found."""

import json
import logging
import os
import time
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from tilewise.optimize import engines, versions
from tilewise.optimize.algorithms import Optimiser
from tilewise.optimize.checkpoint import discard, resuming
from tilewise.optimize.checks import check_algorithm
from tilewise.optimize.dispatch import Dispatcher
from tilewise.optimize.engines.tasks import Assignment
from tilewise.optimize.lifetime import end_with_parent
from tilewise.optimize.problems import benchmark, panel
from tilewise.optimize.search import History, Search
from tilewise.optimize.settings import Engine, Problem, SearchSettings
from tilewise.optimize.spaces import Box, Columns, Space, Subsets
from tilewise.runtime import fingerprint
from tilewise.runtime.atomic import replacing
from tilewise.runtime.errors import InputError
from tilewise.runtime.job import run
from tilewise.runtime.machine import available_cores
from tilewise.runtime.reads.recording import Watch

log = logging.getLogger("tilewise")


def search_seed(
    problem: str,
    cohort: list[Path],
    plan: SearchSettings,
    engine: Engine,
    seed: int,
    version: Path,
    code: str,
    checkpoints: Path,
    watch: Watch,
    threads: int,
    evaluations: Path,
    record: Path,
) -> None:
    """The checkpoint is named by the content of all that the search depends on, `code` included."""
    name, kept, number = (
        version.parent.name,
        version.with_name("versions"),
        int(version.read_text()),
    )
    posed, space = _pose(Problem.of_config(json.loads(problem)), cohort)
    check_algorithm(plan.algorithm, posed, f"optimize.{name}")
    earlier, start = _start(space, kept, number if plan.warm_start else 0, seed)
    algorithm = plan.algorithm_for(posed)
    optimiser = Optimiser(algorithm, space, len(posed.objectives), plan.population, seed, start)

    identity = f"{number} {versions.describe(kept, number)} {plan} {code}"
    checkpoint = checkpoints / f"seed-{seed}-{fingerprint.of_text(identity)}"
    with resuming(checkpoint, watch) as (journal, recording):
        notebook, started = recording.notebook if recording else None, time.perf_counter()
        assignment = Assignment(posed, seed, plan.timeout, os.getcwd(), notebook)
        with engines.connect(assignment, engine, threads) as evaluator:
            dispatcher = Dispatcher(
                evaluator, journal, recording, space, plan.evaluations, posed.is_vectorised
            )
            history = Search(optimiser, dispatcher, posed, plan).run()
            timing = _timing(dispatcher, history, engine, time.perf_counter() - started)
        if changed := versions.changed_since(version, kept, number, posed.data):
            discard(checkpoint)
            raise InputError(f"{changed}: changed while the search was reading it; run again")
        if recording:
            versions.keep_reads(kept, number, seed, recording.finish())

    points, scores = optimiser.front()
    if not len(points):
        log.warning("no point met the constraints, so this seed's front is empty")
    _write_evaluations(evaluations, seed, history, posed, space)
    with replacing(versions.population_file(kept, number, seed)) as temporary:
        temporary.write_text(json.dumps(_plain(space.columns(optimiser.population()))))
    outcome = {
        "seed": seed,
        "kind": posed.kind,
        "plan": asdict(replace(plan, algorithm=algorithm)),
        "objectives": posed.objectives,
        "constraints": posed.constraints,
        "version": number,
        "started_from": earlier,
        "checkpoint": str(checkpoint),
        "front": _plain(space.columns(points) | dict(zip(posed.objectives, scores.T, strict=True))),
        "fronts": history.fronts,
        "failures": _commonest(history.failures),
        "failed": sum(map(bool, history.failures)),
        "evaluations": len(history.failures),
        "timing": timing,
    }
    record.write_text(json.dumps(outcome))


def _pose(problem: Problem, cohort: list[Path]) -> tuple[Problem, Space]:
    if problem.kind == "panel":
        problem = replace(problem, source=str(cohort[0]))
        return problem, Subsets(panel.features_of(problem), problem.max_features)
    if problem.kind == "benchmark":
        problem = benchmark.describe(problem)
    return problem, Box(problem.variables)


def _start(space: Space, kept: Path, version: int, seed: int) -> tuple[int, np.ndarray]:
    earlier, columns = versions.previous_population(kept, version, seed)
    points = space.points(columns)
    if earlier and len(points):
        log.info(f"starting from the population of version {earlier}")
    elif earlier:
        log.info(f"starting afresh, since version {earlier} had other variables")
    return earlier if len(points) else 0, points


def _timing(
    dispatcher: Dispatcher, history: History, engine: Engine, wall: float
) -> dict[str, Any]:
    """One worker would take as long as the evaluations and the algorithm together."""
    seconds = dispatcher.seconds
    speed_up = (sum(seconds) + history.own_seconds) / wall
    return {
        "engine": engine.engine,
        "workers": dispatcher.most_workers,
        "cores": available_cores() if engine.is_local else None,
        "recalled": len(history.failures) - len(seconds),
        "seconds": wall,
        "median_seconds": float(np.median(seconds or [np.nan])),
        "longest_seconds": max(seconds, default=np.nan),
        "speed_up": speed_up,
        "efficiency": speed_up / max(dispatcher.most_workers, 1),
    }


def _commonest(failures: list[str]) -> list[tuple[str, int]]:
    return Counter(filter(None, failures)).most_common(5)


def _plain(columns: Columns) -> dict[str, list[Any]]:
    return {name: v if isinstance(v, list) else v.tolist() for name, v in columns.items()}


def _write_evaluations(
    path: Path, seed: int, history: History, problem: Problem, space: Space
) -> None:
    # Imported only now, so that no worker is forked beside Arrow's threads.
    import pyarrow as pa
    import pyarrow.parquet as pq

    values, count = np.vstack(history.values), len(history.failures)
    feasible = ~np.isnan(values[:, 0]) & (values[:, len(problem.objectives) :] <= 0).all(axis=1)
    columns = {"seed": np.full(count, seed), "evaluation": np.arange(1, count + 1)}
    columns |= space.columns(np.vstack(history.points))
    columns |= dict(zip(problem.objectives + problem.constraints, values.T, strict=True))
    arrays = {name: pa.array(column, from_pandas=True) for name, column in columns.items()}
    arrays["feasible"] = pa.array(feasible)
    arrays["failure"] = pa.array([failure or None for failure in history.failures], pa.string())
    pq.write_table(pa.table(arrays), path, use_dictionary=False)


if __name__ == "__main__":
    end_with_parent()
    run(search_seed)

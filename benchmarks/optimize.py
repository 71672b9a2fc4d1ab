"""The figures of `optimize`: fronts beside their targets and peers, efficiency, and overhead."""

import json
import os
import shutil
import subprocess
import sys
from functools import partial
from statistics import median

import moocore
import numpy as np
import pandas as pd
from peers.evaluations import sleep_of
from timing import HERE, Row, measure, table

from tilewise.config.location import WORKFLOW
from tilewise.config.schema import resolve
from tilewise.runtime.threads import ONE_BLAS_THREAD

SEEDS = range(1, 6)
VARIABLES = {f"x{i}": [0, 1] for i in range(1, 31)}
FRONT_TARGETS = {"nsga2": 0.658, "smpso": 0.658, "spea2": 0.65, "gde3": 0.65, "pesa2": 0.65}
SLEEPS = [  # The engine, the function, the number in flight, the evaluations and the target
    ("processes", "even", None, 5000, 0.9),
    ("dask", "even", None, 5000, 0.85),
    ("spark", "even", None, 1500, 0),
    ("processes", "uneven", 200, 3000, 0.85),
]


def search(folder, seed=1, **job):
    """One seed's job as Snakemake starts it, on two cores. Gives its seconds and its record."""
    job = resolve({"optimize": {"job": job}}, "benchmark")["optimize"]["job"]
    shutil.rmtree(folder / "checkpoints", ignore_errors=True)
    engine, problem = job.pop("evaluator"), job.pop("problem")
    launch, given = [sys.executable, WORKFLOW / "scripts"], ["--problem", json.dumps(problem)]
    version = "--files", "--versions", "versions", "--number", "version.txt", "--log", "log"
    measure([*launch, "optimize/note_version", *given, *version], folder)
    del job["seeds"], job["reference_point"]
    command = ["env", *(f"{name}={value}" for name, value in ONE_BLAS_THREAD.items()), *launch]
    command += ["optimize/search_seed", *given, "--seed", str(seed), "--code", "any"]
    command += ["--plan", json.dumps(job), "--cohort"]
    command += ["--engine", json.dumps(engine), "--threads", "2"]
    command += ["--version", "version.txt", "--checkpoints", "checkpoints", "--log", "log"]
    command += ["--evaluations", "evaluations.parquet", "--record", "run.json"]
    return measure(command, folder).seconds, json.loads((folder / "run.json").read_text())


def of_function(name):
    function = f"{HERE / 'peers/evaluations.py'}:{name}"
    return {"function": function, "variables": VARIABLES, "objectives": ["f1", "f2"]}


def volume(front):
    return moocore.hypervolume(front, ref=np.ones(len(front[0])))


def median_volume(folder, **job):
    runs = [search(folder, seed, **job)[1] for seed in SEEDS]
    return median(volume(run["fronts"][str(run["evaluations"])]) for run in runs)


@table("fronts", "Algorithm", "By generations", "Target", "200 in flight", "Change")
def fronts(options):
    for algorithm in filter(options.wants, FRONT_TARGETS):
        volume_of = partial(median_volume, options.folder, problem="zdt1", algorithm=algorithm)
        plain, other, target = volume_of(), volume_of(in_flight=200), FRONT_TARGETS[algorithm]
        cells = [algorithm, f"{plain:.4f}", target, f"{other:.4f}", f"{other / plain - 1:+.1%}"]
        yield Row(cells, plain >= target and other >= 0.99 * plain)


@table("front_peers", "Algorithm", "Problem", "tilewise", "jMetalPy or Platypus")
def peers(options):
    for algorithm in filter(options.wants, ["smpso", "pesa2"]):
        for name in "zdt1", "zdt4", "dtlz2":
            problem = {"benchmark": name, "options": {"n_var": 12} if name == "dtlz2" else {}}
            ours = median_volume(options.folder, problem=problem, algorithm=algorithm)
            peer = [sys.executable, HERE / "peers/front_peer.py", algorithm, name]
            theirs = median(
                volume(json.loads(subprocess.check_output([*peer, str(seed)]))) for seed in SEEDS
            )
            yield Row([algorithm, name, f"{ours:.4f}", f"{theirs:.4f}"])


@table("sleeps", "Engine", "Sleeps", "In flight", "Evaluations", "Seconds", "Efficiency", "Target")
def sleeps(options):
    """The efficiency is from the sleeps that were asked for, and the whole job's time."""
    for engine, function, in_flight, count, target in SLEEPS:
        if not options.wants(f"{engine} {function}"):
            continue
        job = {"problem": of_function(function), "evaluations": count, "in_flight": in_flight}
        seconds, _ = search(options.folder, **job, evaluator={"engine": engine, "workers": 100})
        points = pd.read_parquet(options.folder / "evaluations.parquet")[[*VARIABLES]].to_numpy()
        efficiency = sum(sleep_of(function, point) for point in points.tolist()) / (100 * seconds)
        cells = [engine, function, in_flight or "", count, f"{seconds:.1f}", f"{efficiency:.1%}"]
        yield Row([*cells, f"{target:.0%}" if target else ""], efficiency >= target)


@table("two_workers", "300 evaluations", "One worker", "Two", "Speed-up", "Target")
def cores(options):
    folder = options.folder
    (folder / "data.bin").write_bytes(os.urandom(200_000_000))
    for name, target in ("computing", 1.8), ("reading", 0):
        job = {"problem": of_function(name), "evaluations": 300}
        one, two = (search(folder, **job, evaluator={"workers": n})[0] for n in (1, 2))
        cells = [name, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}x", target or ""]
        yield Row(cells, one / two >= target)
    (folder / "data.bin").unlink()


@table("overhead", "ZDT1 as", "tilewise", "Bare pymoo", "Ratio", "At most")
def overhead(options):
    for kind, problem in ("benchmark", "zdt1"), ("function", of_function("cheap")):
        peer = [sys.executable, HERE / "peers/pymoo_peer.py", kind]
        turns = [
            (search(options.folder, problem=problem)[0], measure(peer, options.folder).seconds)
            for _ in range(options.repeats)
        ]
        ours, theirs = map(min, zip(*turns, strict=True))
        cells = [kind, f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.2f}x", "1.3x"]
        yield Row(cells, ours <= 1.3 * theirs)

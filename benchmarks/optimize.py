"""The figures of `optimize`: fronts beside their targets and peers, efficiency, and overhead."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import moocore
import numpy as np
import pandas as pd
from peers.evaluations import sleep_of
from timing import HERE, measure, start

from tilewise.config import resolve

SEEDS = range(1, 6)
VARIABLES = {f"x{i}": [0, 1] for i in range(1, 31)}
FRONT_TARGETS = {"nsga2": 0.658, "smpso": 0.658, "spea2": 0.65, "gde3": 0.65, "pesa2": 0.65}


def search(folder, seed=1, **job):
    """One seed's job as Snakemake starts it, on two cores. Gives its seconds and its account."""
    schema = HERE.parent / "config/config.schema.yaml"
    job = resolve({"optimize": {"job": job}}, schema, "benchmark")["optimize"]["job"]
    shutil.rmtree(folder / "checkpoints", ignore_errors=True)
    (folder / "version.txt").write_text("1")
    engine, problem = job.pop("evaluator"), job.pop("problem")
    del job["seeds"], job["reference_point"]
    command = [sys.executable, HERE.parent / "scripts", "search_seed", "--seed", str(seed)]
    command += ["--problem", json.dumps(problem), "--plan", json.dumps(job), "--cohort"]
    command += ["--engine", json.dumps(engine), "--threads", "2", "--origin", "benchmark"]
    command += ["--version", "version.txt", "--checkpoints", "checkpoints", "--log", "log"]
    command += ["--evaluations", "evaluations.parquet", "--run", "run.json"]
    return measure(command, folder).seconds, json.loads((folder / "run.json").read_text())


def of_function(name):
    function = f"{HERE / 'peers/evaluations.py'}:{name}"
    return {"function": function, "variables": VARIABLES, "objectives": ["f1", "f2"]}


def volume(front):
    return moocore.hypervolume(front, ref=np.ones(len(front[0])))


def median_volume(folder, **job):
    runs = [search(folder, seed, **job)[1] for seed in SEEDS]
    return median(volume(run["fronts"][str(run["evaluations"])]) for run in runs)


def fronts(folder, arguments):
    print("| Algorithm | By generations | Target | 200 in flight | Change |")
    for algorithm in arguments.only or FRONT_TARGETS:
        job = {"problem": "zdt1", "algorithm": algorithm}
        plain, other = median_volume(folder, **job), median_volume(folder, **job, in_flight=200)
        target = FRONT_TARGETS[algorithm]
        print(f"| {algorithm} | {plain:.4f} | {target} | {other:.4f} | {other / plain - 1:+.2%} |")


def peers(folder, arguments):
    print("| Algorithm | Problem | tilewise | Peer | Seconds | Peer's |")
    for algorithm in arguments.only or ["smpso", "pesa2"]:
        for name in "zdt1", "zdt4", "dtlz2":
            problem = {"benchmark": name, "options": {"n_var": 12} if name == "dtlz2" else {}}
            started = time.monotonic()
            ours = median_volume(folder, problem=problem, algorithm=algorithm)
            between = time.monotonic()
            peer = [arguments.peer_python, HERE / "peers/front_peer.py", algorithm, name]
            theirs = median(
                volume(json.loads(subprocess.check_output([*peer, str(seed)]))) for seed in SEEDS
            )
            times = [
                (b - a) / len(SEEDS) for a, b in [(started, between), (between, time.monotonic())]
            ]
            print(
                f"| {algorithm} | {name} | {ours:.4f} | {theirs:.4f} |",
                *(f"{seconds:.1f} |" for seconds in times),
            )


def sleeps(folder, arguments):
    """The efficiency is from the sleeps that were asked for, and the whole job's time."""
    cases = {
        "processes": ("processes", "even", None),
        "dask": ("dask", "even", None),
        "spark": ("spark", "even", None),
        "generations": ("processes", "uneven", None),
        "asynchronous": ("processes", "uneven", 200),
        "dask-asynchronous": ("dask", "uneven", 200),
    }
    print("| Engine | Sleeps | In flight | Evaluations | Seconds | Efficiency |")
    for engine, function, in_flight in map(cases.get, arguments.only or cases):
        count = arguments.evaluations or (5000 if function == "even" else 3000)
        seconds, _ = search(
            folder,
            problem=of_function(function),
            evaluations=count,
            in_flight=in_flight,
            evaluator={"engine": engine, "workers": 100},
        )
        points = pd.read_parquet(folder / "evaluations.parquet")[[*VARIABLES]].to_numpy().tolist()
        efficiency = sum(sleep_of(function, point) for point in points) / (100 * seconds)
        print(
            f"| {engine} | {function} | {in_flight} | {count} | {seconds:.1f} | {efficiency:.1%} |"
        )


def cores(folder, arguments):
    (folder / "data.bin").write_bytes(os.urandom(200_000_000))
    print("| Evaluation | One worker | Two | Speed-up |")
    for name in arguments.only or ["computing", "reading"]:
        job = {"problem": of_function(name), "evaluations": arguments.evaluations or 300}
        one, two = (search(folder, **job, evaluator={"workers": n})[0] for n in (1, 2))
        print(f"| {name} | {one:.1f} | {two:.1f} | {one / two:.2f}x |")
    (folder / "data.bin").unlink()


def overhead(folder, arguments):
    print("| Problem | tilewise | pymoo | Ratio |")
    for kind, problem in ("benchmark", "zdt1"), ("function", of_function("cheap")):
        peer = [sys.executable, HERE / "peers/pymoo_peer.py", kind]
        turns = [
            (search(folder, problem=problem)[0], measure(peer, folder).seconds) for _ in range(3)
        ]
        ours, theirs = map(min, zip(*turns, strict=True))
        print(f"| {kind} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.2f}x |")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (fronts, peers, sleeps, cores, overhead)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    parser.add_argument("--only", nargs="+", help="some of a part's rows")
    parser.add_argument("--evaluations", type=int, help="for sleeps and cores")
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument("--folder", type=Path, default=HERE / "work/optimize")
    options = parser.parse_args()
    for part in options.parts or parts:
        parts[part](start(options.folder), options)

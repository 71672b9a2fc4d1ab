"""The steps of `optimize` as plain calls, in the working folder."""

import json
from dataclasses import fields
from pathlib import Path

import pandas as pd
import psutil

from scripts.optimize.merge_seeds import merge_seeds
from scripts.optimize.note_version import note_version
from scripts.optimize.report_search import report_search
from scripts.optimize.search_seed import search_seed
from tilewise.config.schema import resolve
from tilewise.optimize.checks import check_job, files_of
from tilewise.optimize.settings import Engine, SearchSettings
from tilewise.runtime.reads.recording import Watch

# Evaluations fail in each way on a strip of x, and are noisy and uneven elsewhere.
TROUBLE = """
import os, random, time

def load():
    with open("setups", "a") as file:
        print(os.getpid(), file=file)
    return 2

def evaluate(v, power):
    x = v["x"]
    if x < 0.05: os.kill(os.getpid(), 9)
    elif x < 0.15: raise ValueError("too small")
    elif x < 0.25: return {"cost": float("nan"), "error": 0}
    elif x > 0.97: time.sleep(600)
    time.sleep(v["y"] / 500)
    return {"cost": x + random.random() / 100, "error": (1 - x) ** power + v["y"]}
"""
XY = {"variables": {"x": [0, 1], "y": [0, 1]}, "objectives": ["cost", "error"]}


def troubled_job(**settings):
    Path("trouble.py").write_text(TROUBLE)
    problem = {"function": "trouble.py:evaluate", "setup": "trouble.py:load", **XY}
    return {"problem": problem, "population": 24, "evaluations": 48, "timeout": 0.5, **settings}


def checked(cohorts=(), **job):
    job = resolve({"optimize": {"job": job}}, "test")["optimize"]["job"]
    return job, check_job(job, cohorts, "test")


class Searched:
    def __init__(self, name="job", cohort=(), *, merged=True, **job):
        self.job, problem = job, _ = checked(["cohort"], **job)
        self.folder = folder = Path(name)
        folder.mkdir(parents=True, exist_ok=True)
        self.text, version = json.dumps(job["problem"]), folder / "version.txt"
        note_version(self.text, [*map(Path, files_of(problem))], folder / "versions", version)
        plan = SearchSettings(**{key.name: job[key.name] for key in fields(SearchSettings)})
        self.runs = [folder / f"{seed}.json" for seed in job["seeds"]]
        parts = [run.with_suffix(".parquet") for run in self.runs]
        watch = Watch(str(folder / ".reads") if problem.is_users_code else "", name, job["watch"])
        for seed, part, run in zip(job["seeds"], parts, self.runs, strict=True):
            how = plan, Engine(**job["evaluator"]), seed, version, "code", folder / "checkpoints"
            search_seed(self.text, [*cohort], *how, watch, 2, part, run)
        self.timing = json.loads(self.runs[0].read_text())["timing"]
        if merged:
            merge_seeds(self.runs, parts, folder / "front.tsv", folder / "evaluations.parquet")
            self.front = pd.read_csv(folder / "front.tsv", sep="\t")
            self.evaluations = pd.read_parquet(folder / "evaluations.parquet")

    def bytes(self):
        return [(self.folder / name).read_bytes() for name in ("front.tsv", "evaluations.parquet")]

    def report(self):
        names = "summary.tsv", "convergence.tsv", "findings.txt", "report.html"
        files = [self.folder / name for name in names]
        report_search(self.text, self.runs, json.dumps(self.job["reference_point"]), *files)
        return pd.read_csv(files[0], sep="\t"), files[3].read_text()


def listening(processes):
    return {
        connection.laddr.ip.removeprefix("::ffff:")
        for process in processes
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    }

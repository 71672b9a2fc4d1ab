"""`tables` jobs beside their peers, from a CSV to the result."""

import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from timing import (
    HERE,
    Options,
    Row,
    Timing,
    best,
    clear,
    in_turns,
    measure,
    peak,
    run_tilewise,
    shown,
    table,
)

PEERS = "pandas", "Polars", "data.table"
HEADER = "Job", "GB", "First run", "Further job", "Whole run", *PEERS, "Peak MB"
MAX_MEGABYTES = 1000
MAX_HELD_BYTES = 6e9  # Of text. pandas and data.table hold the table, in up to twice that.
COPIES = 10  # A file is one tenth, written ten times; no contender gains from that.

Maker = Callable[[int, np.random.Generator], pa.Table]


def wide(rows: int, random: np.random.Generator) -> pa.Table:
    return pa.table({f"x{i}": random.normal(size=rows).round(14) for i in range(200)})


def keyed(rows: int, random: np.random.Generator, count: int = 300) -> pa.Table:
    key, x1, x2 = random.integers(count, size=rows), *random.normal(size=(2, rows))
    y = 3 * key / count + 2 * x1 - x2 + random.normal(size=rows)
    keys = pa.array([f"K{i:03}" for i in range(count)]).take(key)
    return pa.table({"key": keys, "x1": x1.round(6), "x2": x2.round(6), "y": y.round(6)})


def many_keys(rows: int, random: np.random.Generator) -> pa.Table:
    return keyed(rows, random, 1_000_000)


def prepared(make: Maker, rows: int, folder: Path) -> Path:
    path = folder / f"{make.__name__}-{rows}.csv"
    if not path.exists():
        tenth = make(rows // COPIES, np.random.default_rng(1))
        body, unfinished = pa.BufferOutputStream(), path.with_suffix(".part")
        pyarrow.csv.write_csv(
            tenth, body, pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
        )
        with unfinished.open("wb") as file:
            file.write(",".join(tenth.column_names).encode() + b"\n")
            file.writelines([body.getvalue()] * COPIES)
        os.sync()
        unfinished.rename(path)
    return path


@dataclass(frozen=True)
class Job:
    name: str  # As the peers know it
    steps: list[object]
    first: dict[str, float]  # The targets: how many times as fast as each peer
    further: dict[str, float]


LEVEL, FOURFOLD = dict.fromkeys(PEERS, 1.0), dict.fromkeys(PEERS, 4.0)
BY_KEY = {"group_by": "key"}
COVARIANCE = Job("covariance", ["covariance"], LEVEL | {"pandas": 2}, FOURFOLD)
SAMPLE = Job("sample", [{"sample": {"fraction": 0.001}}], LEVEL, FOURFOLD)
MODELS = Job(
    "lm", [BY_KEY, {"lm": "y ~ x1 + x2"}], {"pandas": 3, "data.table": 1}, {"data.table": 2}
)
SUMMARY = Job("summarise", [BY_KEY, {"summarise": {"n": "n()", "y": "avg(y)"}}], {}, {})
CASES = {
    "Covariance, 3M x 200": (COVARIANCE, wide, 3_000_000),
    "Covariance, 1.5M x 200": (COVARIANCE, wide, 1_500_000),
    "0.1% sample, 3M x 200": (SAMPLE, wide, 3_000_000),
    "0.1% sample, 1.5M x 200": (SAMPLE, wide, 1_500_000),
    "300 models, 50M rows": (MODELS, keyed, 50_000_000),
    "Means of a million groups, 50M rows": (SUMMARY, many_keys, 50_000_000),
}


def cache(path: Path) -> None:
    with path.open("rb", buffering=0) as file:
        while file.read(1 << 20):
            pass


def ours(job: Job, path: Path, folder: Path) -> dict[str, Callable[[], Timing]]:
    """In this order, since the further job needs the blocks of the first."""
    settings = {"input": path, "steps": job.steps}
    one, two = ({"tables": dict.fromkeys(names, settings)} for names in ("a", "ab"))
    return {
        "whole": partial(run_tilewise, one, folder),
        "first": partial(run_tilewise, one, folder, "results/tables/a/result.parquet"),
        "further": partial(
            run_tilewise, two, folder, "results/tables/b/result.parquet", afresh=False
        ),
    }


def peer(tool: str, job: Job, path: Path, folder: Path) -> Timing:
    clear(folder)  # Or our blocks would go to disk in its time.
    if tool == "data.table":
        return measure(["Rscript", HERE / "peers/tables_peer.R", job.name, path, "out"], folder)
    script = HERE / "peers/tables_peer.py"
    return measure([sys.executable, script, tool.lower(), job.name, path, "out"], folder)


@table("tables", *HEADER)
def run(options: Options) -> Iterator[Row]:
    folder = options.folder
    for case, (job, make, rows) in CASES.items():
        if not options.wants(case):
            continue
        ours(job, prepared(make, 10_000, folder), folder)["first"]()  # Compiles the kernels
        cache(path := prepared(make, rows, folder))
        size = path.stat().st_size
        tools = PEERS if size < MAX_HELD_BYTES else ["Polars"]
        peers = {tool: partial(peer, tool, job, path, folder) for tool in tools}
        times = in_turns(peers | ours(job, path, folder), options.repeats)
        clear(folder)
        megabytes = max(peak(times[name]) for name in times.keys() - tools)
        is_fast = all(
            best(times[tool]) >= goals.get(tool, 0) * best(times[name])
            for name, goals in [("first", job.first), ("further", job.further)]
            for tool in tools
        )
        cells = [shown(times.get(name)) for name in ("first", "further", "whole", *PEERS)]
        yield Row(
            [case, f"{size / 1e9:.1f}", *cells, round(megabytes)],
            is_fast and megabytes <= MAX_MEGABYTES,
        )

"""The paper's largest case: each rule's memory, the balance of the rows, and a projection."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from inputs import Input, prepared
from timing import CORES, Options, Row, clear, measure, table

from tilewise.config.location import WORKFLOW
from tilewise.correlate.store.layout import Layout

HEADER = "Rule", "Jobs", "Core seconds", "Peak MB", "Request", "Margin"
SOURCE = Input(8508, 54_675)
MAX_MEGABYTES, MAX_MARGIN, MAX_IMBALANCE = 2000, 3, 1.15
THREADED = {"parse_part": 16, "rank_block": 16, "compute_tile": 16}  # The most that a job can use
TO_CLUSTERS = [*THREADED, "split_matrix", "write_matrix", "build_tree", "cut_tree"]

# The workflow, which then also lists what each of its jobs asked for
SNAKEFILE = f"""
include: {str(WORKFLOW / "Snakefile")!r}

import json

onsuccess:
    jobs = [job for job in workflow.dag.jobs if job.log]
    rows = [(job.rule.name, job.resources.mem_mb, str(job.log[0])) for job in jobs]
    Path("requests.json").write_text(json.dumps(rows))
"""


@dataclass(frozen=True)
class Job:
    log: str
    requested: int
    core_seconds: float
    megabytes: int


def run_jobs(method: str, folder: Path) -> dict[str, list[Job]]:
    clear(folder)
    job = {"input": str(prepared(SOURCE, folder)), "methods": method, "linkages": "average"}
    (folder / "config.yaml").write_text(json.dumps({"correlate": {"a": job}}))
    (folder / "Largest.smk").write_text(SNAKEFILE)
    options = "all", "-s", "Largest.smk", "--cores", str(CORES), "--scheduler", "greedy"
    whole = measure([sys.executable, "-m", "snakemake", *options], folder)
    print(f"{SOURCE}, {method}, to the report: {whole.seconds:.0f} s", file=sys.stderr)
    jobs = defaultdict(list)
    for rule, requested, log in json.loads((folder / "requests.json").read_text()):
        last = (folder / log).read_text().splitlines()[-1]
        _, core_seconds, megabytes = re.findall(r"\d[\d.]*", last)
        jobs[rule].append(Job(log, requested, float(core_seconds), int(megabytes)))
    return jobs


def row_seconds(tiles: list[Job], layout: Layout) -> list[float]:
    seconds = {Path(job.log).stem.removeprefix("tile-"): job.core_seconds for job in tiles}
    rows = [0.0] * layout.blocks
    for pair in layout.tiles:
        rows[layout.row_of(*pair)] += seconds[layout.tile_name(*pair)]
    return rows


def projected_seconds(jobs: dict[str, list[Job]], cores: int) -> float:
    """Each step waits for the one before, and lasts as long as its work or its longest job."""
    steps = {rule: [job.core_seconds for job in jobs[rule]] for rule in TO_CLUSTERS if rule in jobs}
    return sum(
        max(sum(seconds) / cores, max(seconds) / THREADED.get(rule, 1))
        for rule, seconds in steps.items()
    )


@table("largest", *HEADER)
def run(options: Options) -> Iterator[Row]:
    """Below the table are the balance and the projection."""
    jobs = run_jobs("pearson", options.folder)
    for rule, own in jobs.items():
        largest = max(own, key=lambda job: job.megabytes)
        margin = largest.requested / largest.megabytes
        cells = [f"`{rule}`", len(own), f"{sum(job.core_seconds for job in own):.1f}"]
        met = 1 <= margin <= MAX_MARGIN and largest.megabytes <= MAX_MEGABYTES
        yield Row([*cells, largest.megabytes, largest.requested, f"{margin:.1f}x"], met)

    layout = Layout.read(options.folder / "results/cache/correlate/a/blocks")
    rows = row_seconds(jobs["compute_tile"], layout)
    imbalance = max(rows) / mean(rows)
    missed = " MISSED" * (imbalance > MAX_IMBALANCE)
    print(f"\nThe slowest of {len(rows)} rows takes {imbalance:.2f} times the mean.{missed}")
    for cores in 16, 48, 256:
        speed_up = projected_seconds(jobs, 1) / projected_seconds(jobs, cores)
        print(f"Projected speed-up on {cores} cores: {speed_up:.1f}x")

"""Networks beside their peers, from CSV to edges."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from inputs import Input, prepared
from timing import (
    HERE,
    Options,
    Row,
    Timing,
    best,
    in_turns,
    measure,
    peak,
    run_tilewise,
    shown,
    table,
)

TOP_K = 50
MAX_MEGABYTES = 1000
PEERS = ("numpy", "corals", "numpy32")  # The last is not exact, and is shown for comparison.
HEADER = "Samples x genes", "Method", "tilewise", *PEERS, "Speed-up", "Target", "Peak MB"


@dataclass(frozen=True)
class Case:
    method: str
    input: Input
    speed_up: float | None = None  # The target, against the faster of numpy and corALS


CASES = [
    Case("pearson", Input(500, 20_000), 2),
    Case("spearman", Input(500, 20_000)),
    Case("pearson", Input(500, 20_000, "missing")),
    Case("pearson", Input(500, 54_675)),
    Case("kendall", Input(40, 5000)),
    Case("kendall", Input(500, 5000)),
]


def tilewise(case: Case, folder: Path) -> Timing:
    """The whole job: both files of edges, with p-values and q-values, and the report."""
    path = prepared(case.input, folder)
    job = {"input": str(path), "methods": [case.method], "network": {"top_k": TOP_K}}
    return run_tilewise({"correlate": {"a": job}}, folder)


def peer(python: str, tool: str, case: Case, folder: Path) -> Timing:
    script, path = HERE / "peers/network_peer.py", prepared(case.input, folder)
    return measure([python, script, tool, str(TOP_K), path, "peer.parquet"], folder)


@table("network", *HEADER)
def run(options: Options) -> Iterator[Row]:
    """corALS pins numpy 1, so it runs only if $CORALS_PYTHON names an environment with it."""
    folder = options.folder
    pythons = dict.fromkeys(PEERS, sys.executable) | {"corals": os.environ.get("CORALS_PYTHON")}
    for case in CASES:
        if not options.wants(f"{case.input} {case.method}"):
            continue
        tilewise(replace(case, input=replace(case.input, features=600)), folder)  # Compiles
        contenders = {"tilewise": partial(tilewise, case, folder)}
        for tool, python in pythons.items():
            if python and case.speed_up:
                contenders[tool] = partial(peer, python, tool, case, folder)
        timings = in_turns(contenders, options.repeats)
        ours = timings["tilewise"]
        speed_ups = [best(timings[tool]) / best(ours) for tool in PEERS[:2] if tool in timings]
        met = peak(ours) <= MAX_MEGABYTES and all(x >= (case.speed_up or 0) for x in speed_ups)
        cells = [case.input, case.method, shown(ours), *(shown(timings.get(t)) for t in PEERS)]
        cells += [f"{min(speed_ups):.2f}x", f"{case.speed_up:g}x"] if speed_ups else ["", ""]
        yield Row([*cells, round(peak(ours))], met)

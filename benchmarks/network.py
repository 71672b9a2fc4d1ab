"""Time networks beside their peers, from CSV to edges, and print the table for the docs."""

import argparse
import sys
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from inputs import FORMS, Input, prepared
from timing import HERE, Timing, best, measure, peak, run_tilewise, shown, start

TOP_K = 50
MAX_MEGABYTES = 1000
PEERS = ("numpy", "corals", "numpy32")  # The last is not exact, and is shown for comparison.


@dataclass(frozen=True)
class Case:
    method: str
    input: Input
    speed_up: float | None = None  # The target, against the faster of numpy and corALS


CASES = {
    "main": Case("pearson", Input(500, 20_000), 2),
    "spearman": Case("spearman", Input(500, 20_000)),
    "missing": Case("pearson", Input(500, 20_000, "missing")),
    "large": Case("pearson", Input(500, 54_675)),
    "kendall-40": Case("kendall", Input(40, 5000)),
    "kendall-500": Case("kendall", Input(500, 5000)),
}


def tilewise(case: Case, folder: Path) -> Timing:
    """The whole job: both files of edges, with p-values and q-values, and the report."""
    path = prepared(case.input, folder)
    job = {"input": str(path), "methods": [case.method], "network": {"top_k": TOP_K}}
    return run_tilewise({"correlate": {"a": job}}, folder)


def peer(python: str, tool: str, case: Case, folder: Path) -> Timing:
    script, path = HERE / "peers/network_peer.py", prepared(case.input, folder)
    return measure([python, script, tool, str(TOP_K), path, "peer.parquet"], folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"only these of {', '.join(CASES)}")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--corals", help="a Python with polars and corals, which pins numpy 1")
    parser.add_argument("--folder", type=Path, default=HERE / "work")
    options = parser.parse_args()
    folder, all_met = start(options.folder), True
    print("| Samples x genes | Method | tilewise |", " | ".join(PEERS), "| Speed-up | Peak MB |")
    print("|---" * 8 + "|")
    for case in (CASES[name] for name in options.cases or CASES):
        tilewise(replace(case, input=replace(case.input, features=600)), folder)  # Compiles
        contenders = {"tilewise": partial(tilewise, case, folder)}
        for tool in PEERS if case.speed_up else []:
            if python := options.corals if tool == "corals" else sys.executable:
                contenders[tool] = partial(peer, python, tool, case, folder)
        timings: dict[str, list[Timing]] = {name: [] for name in contenders}
        for _ in range(options.repeats):
            for name, contender in contenders.items():
                timings[name].append(contender())
                print(case.method, case.input, name, timings[name][-1], file=sys.stderr)
        ours = timings["tilewise"]
        speed_ups = [best(timings[tool]) / best(ours) for tool in PEERS[:2] if tool in timings]
        met = peak(ours) <= MAX_MEGABYTES and all(x >= (case.speed_up or 0) for x in speed_ups)
        all_met &= met
        form = "" if case.input.form == "plain" else f", {FORMS[case.input.form]}"
        cells = [f"{case.input}{form}", case.method, shown(ours)]
        cells += [shown(timings.get(tool)) for tool in PEERS]
        cells += [f"{min(speed_ups):.2f}x" if speed_ups else "", f"{peak(ours):.0f}"]
        print("|", " | ".join(cells), "|" if met else "MISSED |", flush=True)
    sys.exit(0 if all_met else 1)


if __name__ == "__main__":
    main()

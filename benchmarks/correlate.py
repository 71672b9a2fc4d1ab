"""Time tilewise beside its peers, from CSV to clusters, and print the tables for the docs."""

import argparse
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import comb
from pathlib import Path

from inputs import FORMS, Input, prepared
from timing import CORES, HERE, Timing, best, measure, peak, run_tilewise, shown, start

MAX_MEGABYTES = 1200
KENDALL_PEER_SAMPLES = 100


@dataclass(frozen=True)
class Case:
    method: str
    input: Input
    speed_up: float | None = None  # The target, against the fastest peer
    forms: tuple[tuple[str, float], ...] = ()  # Other forms, and the most each may cost


def usual_forms(missing: float = 3) -> tuple[tuple[str, float], ...]:
    return ("counts", 1.5), ("rows", 1.5), ("missing", missing)


CASES = [
    Case("kendall", Input(559, 54_675), 12, usual_forms()),
    Case("spearman", Input(2158, 54_675), 1.5, usual_forms(missing=15)),
    Case("pearson", Input(2158, 54_675), 1, (*usual_forms(), ("quoted", 1.5), ("semicolons", 1.5))),
    Case("euclidean", Input(2158, 54_675), 1 / 1.25, usual_forms()),
    Case("kendall", Input(547, 17_814)),
    Case("pearson", Input(559, 54_675)),
    Case("pearson", Input(38, 3051)),
]


def tilewise(method: str, source: Input, folder: Path) -> Timing:
    samples_in = "rows" if source.form == "rows" else "columns"
    job = {"input": str(prepared(source, folder)), "samples_in": samples_in}
    target = f"results/correlate/a/{method}/average/clusters.tsv"
    return run_tilewise({"correlate": {"a": job}}, folder, target)


def r_peer(method: str, source: Input, folder: Path) -> Timing:
    script = HERE / "peers/cluster_peer.R"
    return measure(["Rscript", script, method, prepared(source, folder), "peer.rds"], folder)


def python_peer(reader: str, method: str, source: Input, folder: Path) -> Timing:
    script, path = HERE / "peers/cluster_peer.py", prepared(source, folder)
    return measure([sys.executable, script, reader, method, path, "peer.npy"], folder)


def kendall_peer(source: Input, folder: Path, in_full: bool) -> Timing:
    """cor.fk uses one core, and is credited with all. Its time is in proportion to the pairs."""
    part = source if in_full else replace(source, samples=KENDALL_PEER_SAMPLES)
    timing = r_peer("kendall", part, folder)
    start_up = 0 if in_full else r_peer("pearson", part, folder).seconds
    scale = comb(source.samples, 2) / comb(part.samples, 2)
    return replace(timing, seconds=(timing.seconds - start_up) * scale / CORES)


def run_case(case: Case, folder: Path, repeats: int, in_full: bool) -> dict[str, list[Timing]]:
    """The contenders take turns, so that a noisy minute falls on all of them."""
    forms = ["plain", *dict(case.forms)]
    contenders: dict[str, Callable[[], Timing]] = {}
    for form in forms:
        source = replace(case.input, form=form)
        tilewise(case.method, replace(source, samples=64), folder)  # Compiles the kernels
        contenders[form] = partial(tilewise, case.method, source, folder)
    if case.method != "kendall":
        contenders["R"] = partial(r_peer, case.method, case.input, folder)
        for reader in "polars", "pandas":
            contenders[reader] = partial(python_peer, reader, case.method, case.input, folder)

    timings: dict[str, list[Timing]] = {name: [] for name in contenders}
    for _ in range(repeats):
        for name, contender in contenders.items():
            timings[name].append(contender())
            print(case.method, case.input, name, timings[name][-1], file=sys.stderr)
    if case.method == "kendall":
        timings["R"] = [kendall_peer(case.input, folder, in_full)]
    return timings


def print_tables(results: dict[Case, dict[str, list[Timing]]]) -> bool:
    """Gives whether every target is met."""
    verdicts = []

    def row(*cells: object, met: bool) -> None:
        verdicts.append(met)
        print("|", " | ".join(map(str, cells)), "|" if met else "MISSED |")

    print("| Input | Method | tilewise | R | Polars | pandas | Speed-up | Target | Peak MB |")
    print("|---" * 9 + "|")
    for case, timings in results.items():
        ours, peers = timings["plain"], [timings.get(name) for name in ("R", "polars", "pandas")]
        speed_up = min(best(peer) for peer in peers if peer) / best(ours)
        row(
            *(case.input, case.method, shown(ours), *map(shown, peers), f"{speed_up:.2f}x"),
            *(f"{case.speed_up:g}x" if case.speed_up else "", f"{peak(ours):.0f}"),
            met=speed_up >= (case.speed_up or 0) and peak(ours) <= MAX_MEGABYTES,
        )
    print("\n| Method | Input | tilewise | Against the plain case | At most | Peak MB |")
    print("|---" * 6 + "|")
    for case, timings in results.items():
        for form, limit in case.forms:
            ours, cost = timings[form], best(timings[form]) / best(timings["plain"])
            row(
                *(case.method, FORMS[form], shown(ours), f"{cost:.2f}x", f"{limit:g}x"),
                f"{peak(ours):.0f}",
                met=cost <= limit and peak(ours) <= MAX_MEGABYTES,
            )
    return all(verdicts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", help="only these methods")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--full-kendall", action="store_true", help="run cor.fk on every sample")
    parser.add_argument("--folder", type=Path, default=HERE / "work", help="needs 17 GB")
    options = parser.parse_args()
    if not (shutil.which("Rscript") and shutil.which("time")):
        sys.exit("The benchmarks need R and GNU time; docs/benchmarks.md lists the packages.")
    folder = start(options.folder)
    cases = [case for case in CASES if case.method in (options.methods or [case.method])]
    results = {
        case: run_case(case, folder, options.repeats, options.full_kendall) for case in cases
    }
    sys.exit(0 if print_tables(results) else 1)


if __name__ == "__main__":
    main()

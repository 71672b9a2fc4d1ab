"""From CSV to clusters, beside an expert's R and Polars and the usual pandas."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import comb
from pathlib import Path

import pandas as pd
from inputs import Input, prepared
from timing import (
    CORES,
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

KENDALL_PEER_SAMPLES = 100
PEERS = "R", "polars", "pandas"
HEADER = "Input", "Method", "tilewise", *PEERS, "Speed-up", "Target", "Peak MB"


@dataclass(frozen=True)
class Case:
    method: str
    input: Input
    speed_up: float | None = None  # The target, against the fastest peer
    precision: str = "double"
    after: str = ""  # A method that has been run before
    peers: tuple[str, ...] = PEERS

    def __str__(self) -> str:
        notes = [f"after {self.after}"] * bool(self.after) + ["single"] * (
            self.precision == "single"
        )
        return ", ".join([self.method, *notes])


PAPER, LARGEST = Input(2158, 54_675), Input(8508, 54_675)
CASES = [
    Case("kendall", Input(559, 54_675), 20),
    Case("kendall", Input(547, 17_814), 12),
    Case("spearman", PAPER, 2),
    Case("pearson", PAPER, 1.3),
    Case("euclidean", PAPER, 1),
    Case("euclidean", PAPER, 1.5, after="pearson"),
    Case("pearson", PAPER, 1.5, after="euclidean"),
    Case("pearson", LARGEST, peers=PEERS[:2]),
    Case("pearson", LARGEST, 2, "single", peers=PEERS[:2]),
    Case("pearson", Input(559, 54_675)),
    Case("pearson", Input(38, 3051)),
    # Shapes and forms that the headline does not cover
    Case("pearson", Input(8508, 500)),
    Case("spearman", Input(8508, 500)),
    Case("kendall", Input(3000, 40)),
    Case("kendall", Input(547, 17_814, "counts")),
    Case("spearman", Input(2158, 20_000, "counts")),
    Case("pearson", Input(2158, 20_000, "sparse")),
    Case("pearson", Input(2158, 20_000, "gzip")),
    Case("pearson", Input(2158, 20_000, "rows")),
]
FORM_LIMITS = {
    "pearson": {"counts": 1.5, "rows": 1.5, "quoted": 1.5, "semicolons": 1.5, "missing": 3},
    "spearman": {"counts": 1.5, "missing": 15},
}


def tilewise(case: Case, folder: Path) -> Timing:
    samples_in = "rows" if case.input.form == "rows" else "columns"
    # The peers take counts as they are.
    job = {"input": prepared(case.input, folder), "samples_in": samples_in, "transform": "none"}
    config = {"correlate": {"a": job | {"precision": case.precision}}}
    target = "results/correlate/a/{}/average/clusters.tsv"
    if case.after:
        run_tilewise(config, folder, target.format(case.after))
    return run_tilewise(config, folder, target.format(case.method), afresh=not case.after)


def peer(name: str, method: str, source: Input, folder: Path) -> Timing:
    script = [sys.executable, HERE / "peers/cluster_peer.py", name]
    if name == "R":
        script = ["Rscript", HERE / "peers/cluster_peer.R"]
    return measure([*script, method, prepared(source, folder), "peer.out", source.form], folder)


def kendall_peer(source: Input, folder: Path) -> Timing:
    """cor.fk uses one core, and is credited with all. Its time is in proportion to the pairs, so
    for long vectors it is scaled from a few samples."""
    if source.features < 1000:
        timing = peer("R", "kendall", source, folder)
        return replace(timing, seconds=timing.seconds / CORES)
    part = replace(source, samples=KENDALL_PEER_SAMPLES)
    timing, start_up = (peer("R", method, part, folder) for method in ("kendall", "pearson"))
    scale = comb(source.samples, 2) / comb(part.samples, 2)
    return replace(timing, seconds=(timing.seconds - start_up.seconds) * scale / CORES)


@table("correlate", *HEADER)
def run(options: Options) -> Iterator[Row]:
    folder, of_peers = options.folder, {}
    for case in CASES:
        if not options.wants(f"{case.input} {case}"):
            continue
        small = replace(case.input, samples=64, features=min(case.input.features, 20_000))
        tilewise(replace(case, input=small), folder)  # Compiles the kernels
        contenders: dict[str, Callable[[], Timing]] = {"tilewise": partial(tilewise, case, folder)}
        known = of_peers.setdefault((case.method, case.input), {})
        if case.method == "kendall":
            known["R"] = [kendall_peer(case.input, folder)]
        for name in [] if known else case.peers:
            contenders[name] = partial(peer, name, case.method, case.input, folder)
        known |= in_turns(contenders, 1 if case.input == LARGEST else options.repeats)
        ours = known.pop("tilewise")
        speed_up = min(map(best, known.values())) / best(ours)
        cells = case.input, case, shown(ours), *(shown(known.get(name)) for name in PEERS)
        target = f"{case.speed_up:g}x" if case.speed_up else ""
        yield Row(
            [*cells, f"{speed_up:.2f}x", target, round(peak(ours))],
            speed_up >= (case.speed_up or 0),
        )


@table("precision", "Input", "Method", "Largest error of `single`")
def precision(options: Options) -> Iterator[Row]:
    """Relative, for a distance."""
    for source in Input(559, 54_675), Input(547, 17_814, "counts"):
        job = {"input": prepared(source, options.folder), "transform": "none"}
        jobs = {name: job | {"precision": name} for name in ("double", "single")}
        for method in "pearson", "spearman", "euclidean":
            paths = [f"results/correlate/{name}/{method}/matrix.parquet" for name in jobs]
            run_tilewise({"correlate": jobs}, options.folder, *paths)
            exact, single = (pd.read_parquet(options.folder / p).set_index("id") for p in paths)
            errors = (single - exact).abs() / (exact if method == "euclidean" else 1)
            yield Row([source, method, f"{errors.max(axis=None):.1e}"])


@table("tree", "Features", "Distances, MB", "Peak MB", "Ratio", "At most")
def tree(options: Options) -> Iterator[Row]:
    source = Input(100, 30_000)
    job = {"input": prepared(source, options.folder), "between": "features"}
    target = "results/correlate/a/pearson/ward.D2/merges.tsv"
    found = run_tilewise({"correlate": {"a": job}}, options.folder, target).megabytes
    least = 8 * comb(source.features, 2) / 1e6
    cells = [f"{number:,.0f}" for number in (source.features, least, found)]
    yield Row([*cells, f"{found / least:.2f}x", "1.3x"], found <= 1.3 * least)


@table("forms", "Method", "Input", "tilewise", "Against plain values", "At most")
def forms(options: Options) -> Iterator[Row]:
    for method, limits in FORM_LIMITS.items():
        cases = {form: Case(method, Input(1000, 54_675, form)) for form in ["plain", *limits]}
        contenders = {form: partial(tilewise, case, options.folder) for form, case in cases.items()}
        timings = in_turns(contenders, options.repeats)
        for form, limit in limits.items():
            cost = best(timings[form]) / best(timings["plain"])
            cells = [method, cases[form].input, shown(timings[form]), f"{cost:.2f}x", f"{limit}x"]
            yield Row(cells, cost <= limit)

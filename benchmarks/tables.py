"""Time `tables` jobs beside their peers, from CSV to report, and print the table for the docs."""

import argparse
import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from timing import CORES, HERE, Timing, measure, run_tilewise, start

MAX_MEGABYTES = 1000
COPIES = 10  # A file is one tenth, written ten times; no contender gains from that.
PEERS = "pandas", "polars", "data.table"


@dataclass(frozen=True)
class Case:
    file: str
    rows: int
    steps: list[object]
    first: dict[str, float]  # The targets: how many times as fast as each peer
    further: dict[str, float]


LEVEL, FOURFOLD = dict.fromkeys(PEERS, 1.0), dict.fromkeys(PEERS, 4.0)
CASES = {
    "covariance": Case("wide", 3_000_000, ["covariance"], LEVEL | {"pandas": 2}, FOURFOLD),
    "sample": Case("wide", 3_000_000, [{"sample": {"fraction": 0.001}}], LEVEL, FOURFOLD),
    "lm": Case(
        "keyed",
        50_000_000,
        [{"group_by": "key"}, {"lm": "y ~ x1 + x2"}],
        {"pandas": 3, "data.table": 1},
        {"data.table": 2},
    ),
}


def wide(rows: int, random: np.random.Generator) -> pa.Table:
    return pa.table({f"x{i}": random.normal(size=rows).round(14) for i in range(200)})


def keyed(rows: int, random: np.random.Generator) -> pa.Table:
    key, x1, x2 = random.integers(300, size=rows), *random.normal(size=(2, rows))
    y = key / 100 + 2 * x1 - x2 + random.normal(size=rows)
    keys = pa.array([f"K{i:03}" for i in range(300)]).take(key)
    return pa.table({"key": keys, "x1": x1.round(6), "x2": x2.round(6), "y": y.round(6)})


def prepared(name: str, rows: int, folder: Path) -> Path:
    path = folder / f"{name}-{rows}.csv"
    if not path.exists():
        table = {"wide": wide, "keyed": keyed}[name](rows // COPIES, np.random.default_rng(1))
        body, unfinished = pa.BufferOutputStream(), path.with_suffix(".part")
        pyarrow.csv.write_csv(
            table, body, pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
        )
        with unfinished.open("wb") as file:
            file.write(",".join(table.column_names).encode() + b"\n")
            file.writelines([body.getvalue()] * COPIES)
        unfinished.rename(path)
    return path


def cache(path: Path) -> None:
    """So that each contender finds the file in memory, and the disk idle."""
    os.sync()
    with path.open("rb", buffering=0) as file:
        while file.read(1 << 20):
            pass


def tilewise(case: Case, path: Path, folder: Path) -> tuple[Timing, Timing]:
    """The first run, and a further job on the same input; each with report and provenance."""
    job = {"input": str(path), "steps": case.steps}
    first = run_tilewise({"tables": {"first": job}}, folder)
    (folder / "config.yaml").write_text(json.dumps({"tables": {"first": job, "further": job}}))
    return first, measure([sys.executable, "-m", "tilewise", "--cores", str(CORES)], folder)


def peer(python: str, tool: str, name: str, path: Path, folder: Path) -> Timing:
    if tool == "data.table":
        return measure(["Rscript", HERE / "peers/tables_peer.R", name, path, "peer.csv"], folder)
    return measure([python, HERE / "peers/tables_peer.py", tool, name, path, "peer.csv"], folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"only these of {', '.join(CASES)}")
    parser.add_argument("--scale", type=float, default=1, help="a share of the full size")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--python", default=sys.executable, help="one with the peers")
    parser.add_argument("--folder", type=Path, default=HERE / "work")
    options = parser.parse_args()
    folder, all_met = start(options.folder), True
    print("| Job | GB | First run | Further job |", " | ".join(options.peers), "|")
    print("|---" * (4 + len(options.peers)) + "|")
    for name in options.cases or CASES:
        case = CASES[name]
        path = prepared(case.file, int(case.rows * options.scale), folder)
        warm_up = {"input": str(prepared(case.file, 10_000, folder)), "steps": case.steps}
        run_tilewise({"tables": {"compiles": warm_up}}, folder)
        cache(path)
        first, further = tilewise(case, path, folder)
        shutil.rmtree(folder / "results")
        cache(path)
        peers = {tool: peer(options.python, tool, name, path, folder) for tool in options.peers}
        met = all(
            ours.megabytes <= MAX_MEGABYTES
            and all(
                peers[tool].seconds >= x * ours.seconds
                for tool, x in goals.items()
                if tool in peers
            )
            for ours, goals in [(first, case.first), (further, case.further)]
        )
        all_met &= met
        cells = [
            f"{t.seconds:.1f} s, {t.megabytes:,.0f} MB" for t in [first, further, *peers.values()]
        ]
        size = f"{path.stat().st_size / 1e9:.1f}"
        print("|", " | ".join([name, size, *cells]), "|" if met else "MISSED |", flush=True)
    sys.exit(0 if all_met else 1)


if __name__ == "__main__":
    main()

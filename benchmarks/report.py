"""Time what figures, consensus and report add to a run, and print the table for the docs."""

import argparse
import sys
from pathlib import Path

import numpy as np
from inputs import Input
from timing import HERE, best, peak, run_tilewise, shown, start

MAX_MEGABYTES = 1000
CASES = {Input(559, 54_675): 5, Input(2158, 54_675): 15, Input(8508, 500): None}  # Seconds to add


def annotations(source: Input, folder: Path) -> Path:
    """One of each kind: two levels, many levels with some rare, and numbers."""
    rng, path = np.random.default_rng(1), folder / f"{source.samples}-annotations.csv"
    rows = (
        f"s{i},{rng.choice(['F', 'M'])},site {rng.geometric(0.3)},{rng.integers(20, 90)}\n"
        for i in range(source.samples)
    )
    path.write_text("id,sex,site,age\n" + "".join(rows))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", nargs="*", type=int, help="only the inputs of these sizes")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, default=HERE / "work", help="needs 6 GB")
    options = parser.parse_args()
    folder, verdicts = start(options.folder), []
    print("| Input | To clusters | To the report | Added | Target | Peak MB |")
    print("|---|---|---|---|---|---|")
    for source, target in CASES.items():
        if source.samples not in (options.samples or [source.samples]):
            continue
        job = {"input": source.file(folder), "annotations": annotations(source, folder)}
        config, bare, whole = {"correlate": {"a": job}}, [], []
        clusters = "results/correlate/a/pearson/ward.D2/clusters.tsv"
        for _ in range(options.repeats):
            bare.append(run_tilewise(config, folder, clusters))
            whole.append(run_tilewise(config, folder))
        added = best(whole) - best(bare)
        verdicts.append(added <= (target or added) and peak(whole) <= MAX_MEGABYTES)
        cells = source, shown(bare), shown(whole), f"{added:.1f}", target or "", round(peak(whole))
        print("|", " | ".join(map(str, cells)), "|", flush=True)
    sys.exit(0 if all(verdicts) else 1)


if __name__ == "__main__":
    main()

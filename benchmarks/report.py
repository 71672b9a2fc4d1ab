"""What figures, consensus and report add to a run."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from inputs import Input, prepared
from timing import Options, Row, best, in_turns, peak, run_tilewise, shown, table

HEADER = "Input", "To clusters", "To the report", "Added", "Target", "Peak MB"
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


@table("report", *HEADER)
def run(options: Options) -> Iterator[Row]:
    folder = options.folder
    for source, target in CASES.items():
        if not options.wants(str(source)):
            continue
        job = {"input": prepared(source, folder), "annotations": annotations(source, folder)}
        start = partial(run_tilewise, {"correlate": {"a": job}}, folder)
        to_clusters = partial(start, "results/correlate/a/pearson/ward.D2/clusters.tsv")
        bare, whole = in_turns({"bare": to_clusters, "whole": start}, options.repeats).values()
        added = best(whole) - best(bare)
        cells = [
            source,
            shown(bare),
            shown(whole),
            f"{added:.1f}",
            target or "",
            round(peak(whole)),
        ]
        yield Row(cells, added <= (target or added))


def whole_study(source: Input, folder: Path) -> dict:
    """The settings for five batches, survival, 5,000 gene sets and 100 more patients."""
    rng, sheet, sets = np.random.default_rng(1), folder / "study.csv", folder / "sets.gmt"
    count, table = source.samples, pd.read_csv(annotations(source, folder))
    table["plate"], table["OS"] = rng.integers(5, size=count), rng.integers(2, size=count)
    table.assign(OS_MONTHS=rng.exponential(30, count).round(1)).to_csv(sheet, index=False)
    genes = ("\tg".join(map(str, rng.choice(source.features, 100))) for _ in range(5000))
    sets.write_text("".join(f"set {i}\t\tg{own}\n" for i, own in enumerate(genes)))
    return {
        "annotations": sheet,
        "batch": {"column": "plate", "keep": ["sex"]},
        "survival": {"adjust": ["age"]},
        "gene_sets": [sets],
        "assign": {"more": prepared(Input(100, source.features), folder)},
    }


@table("study", "Input", "The report", "The whole study", "Added", "Target", "Peak MB")
def study(options: Options) -> Iterator[Row]:
    source, folder = Input(559, 54_675), options.folder
    job = {"input": prepared(source, folder), "annotations": annotations(source, folder)}
    jobs = {"plain": job, "whole": job | whole_study(source, folder)}
    runs = {name: partial(run_tilewise, {"correlate": {"a": jobs[name]}}, folder) for name in jobs}
    plain, whole = in_turns(runs, options.repeats).values()
    added = best(whole) - best(plain)
    yield Row(
        [source, shown(plain), shown(whole), f"{added:.1f}", 2, round(peak(whole))], added < 2
    )

"""What figures, consensus and report add to a run."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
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

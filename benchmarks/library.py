"""`tilewise.cor` on arrays in memory, beside what its users would call otherwise."""

import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from math import comb
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from inputs import Input
from scipy.stats import rankdata
from timing import CORES, HERE, Options, Row, table

import tilewise

HEADER = "Rows x columns", "Method", "tilewise", "Peer", "Its seconds", "Speed-up", "Target"
SHAPES = [(20_000, 400), (54_675, 559), (2000, 2000), (500, 5000), (1_000_000, 20), (3051, 38)]
PEER_PRODUCTS = 3e7  # A slow peer gets so many pairs times rows, and is scaled by the pairs.


def seconds(function: Callable[[], object]) -> float:
    started = perf_counter()
    function()
    return perf_counter() - started


def of_a_few_columns(x: np.ndarray, time_of: Callable[[np.ndarray], float], effort: float) -> float:
    columns = min(x.shape[1], max(int((2 * effort / len(x)) ** 0.5), 8))
    return time_of(x[:, :columns]) * comb(x.shape[1], 2) / comb(columns, 2)


def cor_fk(x: np.ndarray, folder: Path) -> float:
    """R times the call alone. It uses one core, and is credited with both."""
    x.T.tofile(folder / "matrix.bin")
    command = ["Rscript", HERE / "peers/kendall_peer.R", folder / "matrix.bin", *map(str, x.shape)]
    return float(subprocess.check_output(command)) / CORES


def peers(x: np.ndarray, gaps: np.ndarray, folder: Path) -> list[tuple]:
    """Each has the method, its input, the peer's name, the peer's seconds, and the target."""

    def spearman() -> None:
        np.corrcoef(rankdata(x, axis=0), rowvar=False)

    kendall = partial(of_a_few_columns, x, partial(cor_fk, folder=folder), PEER_PRODUCTS)
    pandas = partial(of_a_few_columns, gaps, lambda y: seconds(pd.DataFrame(y).corr), 2e9)
    return [
        ("pearson", x, "`np.corrcoef`", partial(seconds, partial(np.corrcoef, x, rowvar=False)), 1),
        ("spearman", x, "`rankdata`, `np.corrcoef`", partial(seconds, spearman), 2),
        ("kendall", x, "`cor.fk`", kendall, 20),
        ("pearson", gaps, "pandas", pandas, 10),
    ]


@table("library", *HEADER)
def run(options: Options) -> Iterator[Row]:
    for rows, columns in SHAPES:
        x = Input(columns, rows).values()
        gaps = np.where(np.random.default_rng(2).random(x.shape) < 0.1, np.nan, x)
        for method, values, peer, peer_seconds, target in peers(x, gaps, options.folder):
            case = [f"{rows:,} x {columns:,}", method + ", 10% missing" * (values is gaps)]
            if not options.wants(" ".join(case)):
                continue
            ours = partial(seconds, partial(tilewise.cor, values, method))
            # Not in turns: the threads of one contender's BLAS spin on into the other's call.
            own, theirs = (
                min(f() for _ in range(options.repeats + 2)) for f in (ours, peer_seconds)
            )
            target = target if (rows, columns) == SHAPES[0] else 0
            cells = [f"{own:.3g}", peer, f"{theirs:.3g}", f"{theirs / own:.2f}x"]
            yield Row([*case, *cells, f"{target}x" if target else ""], theirs / own >= target)

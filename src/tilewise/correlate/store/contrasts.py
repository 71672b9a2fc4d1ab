"""The groups' `markers.tsv`, which has each group against the rest in every feature."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from tilewise.correlate.interpret.moderated import Contrast
from tilewise.io.rounded import PRECISE, as_cells, as_given


class Tested(NamedTuple):
    ids: list[str]
    symbols: list[str]  # Or none at all
    t: np.ndarray  # This and the next have a row for each group.
    q_values: np.ndarray


def write_contrasts(
    path: Path,
    contrasts: list[Contrast],
    rows: list[np.ndarray],
    ids: list[str],
    symbols: list[str],
) -> None:
    """Write these rows of each group's contrast. They may be many, so each is formatted at once."""
    names = as_cells(ids)
    ends = [f"\t{symbol}\n" for symbol in as_cells(symbols)] or ["\n"] * len(ids)
    form = f"\t%.{PRECISE}g" * len(Contrast._fields)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(
            "\t".join(["group", "id", *Contrast._fields, *["symbol"] * bool(symbols)]) + "\n"
        )
        for group, (contrast, own) in enumerate(zip(contrasts, rows, strict=True), start=1):
            numbers = zip(*(column[own].tolist() for column in contrast), strict=True)
            file.writelines(
                f"{group}\t{names[i]}{(form % row).replace('nan', 'NA')}{ends[i]}"
                for i, row in zip(own.tolist(), numbers, strict=True)
            )


def read_tested(path: Path) -> Tested:
    """Put the features in one order for all groups."""
    types = {"group": pa.int64(), "id": pa.string(), "symbol": pa.string()}
    types |= dict.fromkeys(["t", "q_value"], pa.float64())
    table = pyarrow.csv.read_csv(
        path,
        pyarrow.csv.ReadOptions(use_threads=False),
        pyarrow.csv.ParseOptions(delimiter="\t", newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=types, null_values=["NA"]),
    )
    if not len(table):
        return Tested([], [], *np.empty((2, 0, 0)))
    ids, groups = table["id"].to_pylist(), table["group"][-1].as_py()
    count = len(ids) // groups
    places = {name: i for i, name in enumerate(ids[:count])}
    order = np.argsort(np.reshape([places[name] for name in ids], (groups, count)))
    t, q = (
        np.array(table[name].to_pylist(), float).reshape(groups, count) for name in ("t", "q_value")
    )
    symbols = table["symbol"][:count].to_pylist() if "symbol" in table.column_names else []
    return Tested(
        [*map(as_given, ids[:count])],
        [*map(as_given, symbols)],
        np.take_along_axis(t, order, axis=1),
        np.take_along_axis(q, order, axis=1),
    )

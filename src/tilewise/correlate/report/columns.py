"""The report's tables on disk: a column at a time, with numbers to six digits and NA for NaN."""

import re
from collections.abc import Iterable, Mapping, Sequence
from math import isnan
from pathlib import Path
from typing import Any

import numpy as np

from tilewise.tsv import read_tsv, write_tsv

MAX_K = 50  # Finer cuts are not assessed.

# What a spreadsheet would run gets a ' before it. So does the like of that, to be read back right.
_FORMULA = re.compile(r"'*([=@]|[+-].*[(|])")


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    write_tsv(path, header, ([_text(cell) for cell in row] for row in rows))


def write_columns(path: Path, columns: Mapping[str, Iterable[Any]]) -> None:
    write_rows(path, list(columns), zip(*columns.values(), strict=True))


def _text(cell: object) -> object:
    if isinstance(cell, float):
        return "NA" if isnan(cell) else f"{cell:.6g}"
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def read_columns(path: Path) -> dict[str, list[str]]:
    """The text as it was before it was written."""
    return {
        name: [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]
        for name, cells in read_tsv(path).items()
    }


def numbers(texts: Iterable[str]) -> np.ndarray:
    return np.array([np.nan if text == "NA" else float(text) for text in texts])


def read_cuts(clusters: Path) -> tuple[list[str], dict[int, np.ndarray]]:
    """The ids, and for each cut worth assessing their clusters, counted from 0."""
    table = read_tsv(clusters)
    ids, ks = table["id"], sorted(int(name[1:]) for name in list(table)[2:])
    return ids, {k: np.array(table[f"k{k}"], int) - 1 for k in ks if 1 < k <= MAX_K}

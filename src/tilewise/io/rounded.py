"""Tables for people to read: TSV with numbers to six digits, NA for NaN, and no formulas."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from math import isnan
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from tilewise.io.tsv import read_tsv, write_tsv

# What a spreadsheet would run gets a ' before it. So does the like of that, to be read back right.
_FORMULA = re.compile(r"'*([=@]|[+-].*[(|])")
_NEEDS_QUOTES = re.compile(r'["\t\r\n]')
_SPECIAL = re.compile(r"""["\t\r\n]|\0['=@+-]""")

PRECISE = 8  # Digits, for statistics that users go on to compute with

Row = TypeVar("Row")


def write_rows(
    path: Path, header: Sequence[str], rows: Iterable[Iterable[object]], digits: int = 6
) -> None:
    texts = ([_text(cell, digits) for cell in row] for row in rows)
    write_tsv(path, [str(_text(name)) for name in header], texts)


def write_columns(path: Path, columns: Mapping[str, Iterable[Any]]) -> None:
    write_rows(path, list(columns), zip(*columns.values(), strict=True))


def as_cells(texts: list[str]) -> list[str]:
    """Return texts as `write_rows` would write them."""
    if not _SPECIAL.search("\0" + "\0".join(texts)):
        return texts
    cells = (str(_text(text)) for text in texts)
    return ['"{}"'.format(c.replace('"', '""')) if _NEEDS_QUOTES.search(c) else c for c in cells]


def _text(cell: object, digits: int = 6) -> object:
    if isinstance(cell, float):
        return "NA" if isnan(cell) else f"{cell:.{digits}g}"
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def read_columns(path: Path) -> dict[str, list[str]]:
    """Read the columns by name, with the text as it was before it was written."""
    return {as_given(name): [*map(as_given, cells)] for name, cells in read_tsv(path).items()}


def as_given(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def read_table(path: Path, labels: int) -> tuple[list[list[str]], np.ndarray]:
    """Read the first few cells of each row as text, and the rest as numbers."""
    with path.open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file, delimiter="\t")
    texts = [[*map(as_given, row[:labels])] for row in rows]
    return texts, np.array([numbers(row[labels:]) for row in rows])


def numbers(texts: Iterable[str]) -> np.ndarray:
    return np.array([np.nan if text == "NA" else float(text) for text in texts])


def read_rows(path: Path, kind: type[Row]) -> list[Row]:
    """Read each row as a dataclass, whose fields are columns of text or numbers."""
    table = read_columns(path)
    columns = (
        numbers(table[name]).tolist() if convert is float else map(convert, table[name])
        for name, convert in kind.__annotations__.items()
    )
    return [kind(*row) for row in zip(*columns, strict=True)]


def read_cells(path: Path) -> list[dict[str, str]]:
    """Read each row as its text by heading."""
    table = read_columns(path)
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]

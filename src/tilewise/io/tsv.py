"""Small tab-separated result tables, which R's `read.delim` and pandas read as they are."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path


def escape_formula(label: str) -> str:
    """Keep a spreadsheet from running a label as a formula. Not for ids, which must stay exact."""
    return "'" + label if label.startswith(("=", "+", "-", "@")) else label


def write_tsv(
    path: Path,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    comments: Sequence[str] = (),
) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(f"# {comment}\n" for comment in comments)
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)


def read_tsv(path: Path) -> dict[str, list[str]]:
    """Read the columns by name, as text."""
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file, delimiter="\t")
    return {name: [row[i] for row in rows] for i, name in enumerate(header)}


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")

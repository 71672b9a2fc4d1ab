"""A job's groups, as `groups.tsv` and the folder `groups` beside it hold them."""

from dataclasses import astuple, fields
from itertools import compress
from pathlib import Path

import numpy as np

from tilewise.correlate.groups.evidence import Evidence, Groups
from tilewise.correlate.store.cuts import cuts_in
from tilewise.correlate.store.wide import write_wide
from tilewise.io.rounded import numbers, read_columns, read_rows, write_columns, write_rows
from tilewise.io.tsv import read_tsv, write_tsv


def write_groups(path: Path, ids: list[str], found: Groups) -> None:
    """The table is for programs, so its ids are exact."""
    folder, columns = path.with_suffix(""), found.columns()
    folder.mkdir(exist_ok=True)
    cells = (column.tolist() for column in columns.values())
    write_tsv(path, ["id", *columns], zip(ids, *cells, strict=True))
    header = [field.name for field in fields(Evidence)]
    write_rows(folder / "evidence.tsv", header, map(astuple, found.evidence))
    x, y = found.places.round(4).T + 0.0  # Which is never -0
    write_columns(folder / "map.tsv", {"id": ids, "x": x, "y": y})
    landmarks = [*compress(ids, ~np.isnan(x))][: len(found.together)]
    shares = [found.together.astype(float).round(3)] if landmarks else []
    write_wide(folder / "consensus.parquet", landmarks, landmarks, shares)


def read_groups(path: Path) -> tuple[list[str], Groups]:
    folder, table = path.with_suffix(""), read_tsv(path)
    places = read_columns(folder / "map.tsv")
    return table["id"], Groups(
        cuts=cuts_in(table),
        k=max(map(int, table["group"])),
        confidence=numbers(table["confidence"]),
        evidence=read_rows(folder / "evidence.tsv", Evidence),
        places=np.column_stack([numbers(places["x"]), numbers(places["y"])]),
    )

"""A sheet of annotations as a column of text for each, with a cell for each sample."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tilewise.correlate.read.formats import plain
from tilewise.correlate.read.matching import match_samples
from tilewise.io.head import Row
from tilewise.io.outline import Outline
from tilewise.io.records import read_records
from tilewise.io.spelling import UNKNOWN, Spelling
from tilewise.runtime.errors import InputError, counted, quoted, some

_OF_A_RUN = re.compile(r"\b(lanes?|runs?|flow ?cell|fastq|fq|files?|path|r[12]|reads?|index)\d*\b")
_LANE = re.compile(r"(_S\d+)?_L00\d$")  # As a sequencer ends a sample's name
_UNKNOWN = re.compile(UNKNOWN, re.IGNORECASE)
_RARE = 0.25  # Of the samples with several rows


class Sheet(NamedTuple):
    columns: list[tuple[int, str, list[str]]]  # Each with its field and heading
    spelling: Spelling
    notes: list[str]
    rows: list[str]  # Each sample's id in the file, or nothing
    without_row: list[str]  # Samples
    without_sample: list[str]  # Ids in the file


def read_sheet(path: Path, samples: list[str]) -> Sheet:
    table = read_records(path)
    if not any(map(_LANE.search, samples)):
        rows_of_lanes = [
            replace(r, cells=[_LANE.sub("", c) for c in r.cells[:3]] + r.cells[3:])
            for r in table.head
        ]
        table = replace(table, head=rows_of_lanes)
    column, ids, notes = match_samples(table, samples)
    if table.names[column] in {*samples} - {*ids}:
        raise InputError(
            f"{table.place}: found a sample where the header should be; "
            "put a row of column names above it"
        )
    rows, used = defaultdict[str, list[Row]](list), {*ids.values()}
    for row in table.head:
        if row[column] and (row[column] in used or not row.is_comment):
            rows[row[column]].append(row)
    varying, about_repeats = _merge_repeats(table, {name: rows[name] for name in ids.values()})

    def cell(sample: str, field: int) -> str:
        own = rows.get(ids.get(sample, ""), [])
        return own[0][field] if len(own) == 1 else "".join([*_known(own, field)][:1])

    header = f"header on line {table.header_line}, " if table.header_line else ""
    described = (
        f"{path} describes {len(ids):,} of the {len(samples):,} samples "
        f"({header}ids in column {column + 1})."
    )
    return Sheet(
        [
            (i, heading, [cell(sample, i) for sample in samples])
            for i, heading in enumerate(table.names)
            if i != column and i not in varying
        ],
        table.spelling,
        [described, *notes, *about_repeats],
        [ids.get(sample, "") for sample in samples],
        [sample for sample in samples if sample not in ids],
        [name for name in rows if name not in used],
    )


def _known(rows: list[Row], field: int) -> dict[str, int]:
    """Return the different values of a sample's rows, each with a line that has it."""
    return {row[field]: row.line for row in rows if not _UNKNOWN.fullmatch(row[field])}


def _merge_repeats(table: Outline, rows: dict[str, list[Row]]) -> tuple[list[int], list[str]]:
    """Return the columns that differ among a sample's rows, such as its lanes, and a note.

    It is a contradiction if a column differs for only a few samples, or if few have several rows
    and nothing says that those are runs.
    """
    if not (repeated := {name: own for name, own in rows.items() if len(own) > 1}):
        return [], []
    clashes = {
        i: names
        for i in range(len(table.names))
        if (names := [name for name, own in repeated.items() if len(_known(own, i)) > 1])
    }
    of_runs = [i for i in clashes if _OF_A_RUN.search(plain(table.names[i]))]
    is_by_design = of_runs or len(repeated) >= (1 - _RARE) * len(rows)
    for i, names in clashes.items():
        if i not in of_runs and not (is_by_design and len(names) > max(_RARE * len(repeated), 1)):
            (first, line), (other, later), *_ = _known(repeated[names[0]], i).items()
            raise InputError(
                f"{table.path}, lines {line} and {later}: the id {quoted(names[0])} is repeated, "
                f"with {quoted(first)} and {quoted(other)} under {quoted(table.names[i])}; "
                "correct one, or keep one row for each sample"
            )
    note = f"Several rows are merged for each of {counted(len(repeated), 'sample')}."
    if clashes:
        listed = some([quoted(table.names[i]) for i in clashes])
        note += f" The columns in which they differ are set aside: {listed}."
    return [*clashes], [note]

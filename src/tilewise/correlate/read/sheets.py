"""A sheet of annotations as a column of text for each, with a cell for each sample."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from tilewise.correlate.read.formats import plain
from tilewise.correlate.read.matching import match_samples
from tilewise.io.head import Row
from tilewise.io.outline import Outline
from tilewise.io.records import read_records
from tilewise.io.spelling import Spelling
from tilewise.runtime.errors import InputError, counted, quoted, some

_OF_A_RUN = re.compile(r"\b(lanes?|runs?|flow ?cell|fastq|fq|files?|path|r[12]|reads?|index)\d*\b")
_RARE = 0.25  # Of the samples with several rows


class Sheet(NamedTuple):
    columns: list[tuple[int, str, list[str]]]  # Each with its field and heading
    spelling: Spelling
    notes: list[str]
    without_row: list[str]  # Samples
    without_sample: list[str]  # Ids in the file


def read_sheet(path: Path, samples: list[str]) -> Sheet:
    table = read_records(path)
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
        return next((row[field] for row in rows.get(ids.get(sample, ""), ()) if row[field]), "")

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
        [sample for sample in samples if sample not in ids],
        [name for name in rows if name not in used],
    )


def _merge_repeats(table: Outline, rows: dict[str, list[Row]]) -> tuple[list[int], list[str]]:
    """Return the columns that differ among a sample's rows, such as its lanes, and a note. A column
    that differs for only a few samples is a contradiction."""
    if not (repeated := {name: own for name, own in rows.items() if len(own) > 1}):
        return [], []
    varying = []
    for i, heading in enumerate(table.names):
        clashes = [name for name, own in repeated.items() if len({r[i] for r in own} - {""}) > 1]
        is_usual = len(clashes) > max(_RARE * len(repeated), 1)
        if clashes and not (is_usual or _OF_A_RUN.search(plain(heading))):
            first = next(row for row in repeated[clashes[0]] if row[i])
            other = next(row for row in repeated[clashes[0]] if row[i] not in ("", first[i]))
            raise InputError(
                f"{table.path}, lines {first.line} and {other.line}: the id {quoted(clashes[0])} "
                f"is repeated, with {quoted(first[i])} and {quoted(other[i])} under "
                f"{quoted(heading)}; correct one, or keep one row for each sample"
            )
        varying += [i] * bool(clashes)
    note = f"Several rows are merged for each of {counted(len(repeated), 'sample')}."
    if varying:
        names = some([quoted(table.names[i]) for i in varying])
        note += f" The columns in which they differ are set aside: {names}."
    return varying, [note]

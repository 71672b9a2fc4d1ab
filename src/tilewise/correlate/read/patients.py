"""Which samples are of one patient, and which of those stands for the patient."""

import re
from collections.abc import Iterator

import numpy as np

from tilewise.correlate.read.annotations import Annotations
from tilewise.runtime.errors import quoted

_BARCODE = re.compile(r"((?:TCGA|TARGET)[\W_]\w\w[\W_][^\W_]+)(?:[\W_](\d\d))?", re.IGNORECASE)
_PATIENT = re.compile(
    r"[\W_]*(bcr.)?(patient|subject|case|donor|participant|individual|person|pt)"
    r"[\W_]*(submitter.)?(id\w*|no|nr|num(ber)?|code|barcode|name)?[\W_]*",
    re.IGNORECASE,
)
_KIND = re.compile(r"type|tissue|source|condition|class|group|site|sample", re.IGNORECASE)
_LATER_KINDS = [r"recurr|relapse|metasta", r"normal|adjacent|healthy|non.?tumou?r|^n$"]


def one_for_each_patient(
    known: Annotations, column: str | None, is_usable: np.ndarray, confidence: np.ndarray
) -> tuple[np.ndarray, str]:
    """Return each patient's sample, and how the patients were told. It is the primary tumour where
    that shows, and else the sample whose group is surest."""
    ways = [(quoted(column), known.column(column).cells)] if column else [*_ways(known)]
    how, patients = min(ways, key=lambda way: len(_distinct(way[1], is_usable)))
    chosen: dict[object, int] = {}
    kinds, ids = _lateness(known), known.ids
    usable = np.flatnonzero(is_usable).tolist()
    for i in sorted(usable, key=lambda i: (kinds[i], -confidence[i], ids[i])):
        chosen.setdefault(patients[i] or i, i)
    return np.array(sorted(chosen.values()), int), how


def _ways(known: Annotations) -> Iterator[tuple[str, list[str]]]:
    barcodes = map(_BARCODE.search, known.ids)
    yield "TCGA barcode", [re.sub(r"[\W_]", "-", m[1].upper()) if m else "" for m in barcodes]
    yield "their row of the annotations", known.rows or known.ids
    for name, column in known.columns.items():
        is_ids = len(column.levels) > max(2, sum(map(bool, column.cells)) / 20)  # Not case, control
        if _PATIENT.fullmatch(name) and is_ids:
            yield quoted(name), column.cells


def _distinct(patients: list[str], is_usable: np.ndarray) -> set[object]:
    return {patients[i] or i for i in np.flatnonzero(is_usable)}


def _lateness(known: Annotations) -> list[tuple[int, int]]:
    """Rank each sample's kind, by its barcode and by words: a primary tumour is lowest."""
    codes = [int(m[2] or 0) if (m := _BARCODE.search(name)) else 0 for name in known.ids]
    columns = [column.cells for name, column in known.columns.items() if _KIND.search(name)]
    endings = [re.split(r"[\W_]", name)[-1] for name in known.ids]  # As in P01_N
    ranks = [0] * len(codes)
    for cells in *columns, endings:
        for rank, words in enumerate(_LATER_KINDS, start=1):
            later = {cell for cell in {*cells} if re.search(words, cell, re.IGNORECASE)}
            ranks = [max(r, rank * (c in later)) for r, c in zip(ranks, cells, strict=True)]
    return [*zip(codes, ranks, strict=True)]

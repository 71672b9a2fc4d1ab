"""Which samples are of one patient, and which of those stands for the patient."""

import re
from collections.abc import Iterator

import numpy as np

from tilewise.correlate.interpret.confounding import STUDY, names_a_patient
from tilewise.correlate.read.annotations import Annotations
from tilewise.runtime.errors import quoted

_BARCODE = re.compile(r"((?:TCGA|TARGET)[\W_]\w\w[\W_][^\W_]+)(?:[\W_](\d\d))?", re.IGNORECASE)
_ENDING = re.compile(r"(.*\d)[\W_]?([a-zA-Z]+\d?)")  # As of P01_T and P01_N
_MOST_ENDINGS = 8
_KIND = re.compile(r"type|tissue|source|condition|class|group|site|sample", re.IGNORECASE)
_LATER_KINDS = [r"recurr|relapse|metasta", r"normal|adjacent|healthy|non.?tumou?r|^n$"]


def one_for_each_patient(
    known: Annotations,
    column: str | None,
    times: np.ndarray,
    events: np.ndarray,
    confidence: np.ndarray,
) -> tuple[np.ndarray, str]:
    """Return a sample of each patient who has an outcome, and how the patients were told. It is the
    primary tumour where that shows, and else the sample whose group is surest."""
    usable, kinds = np.flatnonzero((times >= 0) & ~np.isnan(events)).tolist(), _lateness(known)
    ranked = sorted(usable, key=lambda i: (kinds[i], -confidence[i], known.ids[i]))
    studies = known.columns[STUDY].cells if STUDY in known.columns else [""] * len(times)

    def one_each(patients: list[str]) -> list[int]:
        """Two studies may number their patients alike, so between them the outcome must agree."""
        seen, chosen = set[object](), []
        for i in ranked:
            keys = {(patients[i] or i, studies[i]), (patients[i] or i, times[i], events[i])}
            chosen += [] if keys & seen else [i]
            seen |= keys
        return sorted(chosen)

    ways = [(quoted(column), known.column(column).cells)] if column else _ways(known, times, events)
    how, chosen = min(((how, one_each(ids)) for how, ids in ways), key=lambda way: len(way[1]))
    return np.array(chosen, int), how


def _ways(
    known: Annotations, times: np.ndarray, events: np.ndarray
) -> Iterator[tuple[str, list[str]]]:
    barcodes = map(_BARCODE.search, known.ids)
    yield "TCGA barcode", [re.sub(r"[\W_]", "-", m[1].upper()) if m else "" for m in barcodes]
    yield "their row of the annotations", known.rows or known.ids
    for name, column in known.columns.items():
        is_ids = len(column.levels) > max(2, sum(map(bool, column.cells)) / 20)  # Not case, control
        if names_a_patient(name) and is_ids:
            yield quoted(name), column.cells
    halves = [_ENDING.fullmatch(name) for name in known.ids]
    if len({half[2] for half in halves if half}) <= _MOST_ENDINGS:
        own = zip(halves, times, events, strict=True)
        yield "the start of their ids", [f"{h[1]} {t} {e}" if h else "" for h, t, e in own]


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

"""What is known about the samples: the user's annotations, joined by id, the study, and the
library size."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tilewise.correlate.interpret.annotation import Annotation
from tilewise.correlate.interpret.confounding import LIBRARY_SIZE, STUDY, UNEVEN, names_a_batch
from tilewise.io.header import MISSING, NUMBER, is_id_heading
from tilewise.io.records import read_records
from tilewise.io.rounded import numbers, read_columns
from tilewise.runtime.errors import counted, quoted, some

_MAX_LEVELS = 50
_MAX_CODES = 10  # Whole numbers with so few values, such as a stage or a batch, are categories.
_UNKNOWN = "unknown", "not available", "not applicable", "not reported", "missing"
_BLANK = {*MISSING, *_UNKNOWN, "?", "--"} - {"none"}  # "None" can be a treatment.
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


@dataclass
class Annotations:
    usable: list[Annotation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    without_row: list[str] = field(default_factory=list)  # Samples
    without_sample: list[str] = field(default_factory=list)  # Ids in the file


def read_annotations(
    path: Path | None, ids: list[str], studies: list[str] | None, sizes: np.ndarray | None = None
) -> Annotations:
    """Join a file to these ids. `studies` has each sample's, or is None if the ids are features.
    `sizes` has their library sizes, or NaN."""
    annotations = Annotations()
    if studies is None:
        if path:
            annotations.notes.append(f"{path} is not used: it is about samples, not features.")
        return annotations
    if len(names := list(dict.fromkeys(studies))) > 1:
        annotations.usable.append(Annotation(STUDY, _indices(studies, names), names, True))
    if sizes is not None and np.fmax.reduce(sizes) >= UNEVEN * np.fmin.reduce(sizes):
        annotations.usable.append(Annotation(LIBRARY_SIZE, sizes, [], True))
    if path:
        _join(annotations, path, ids)
    return annotations


def annotate(values: Path, files: list[Path]) -> Annotations:
    """Return what is known about the rows of `values.tsv`. There is one file, or none."""
    table = read_columns(values)
    sizes = numbers(table["library_size"]) if "library_size" in table else None
    return read_annotations(next(iter(files), None), table["id"], table.get("study"), sizes)


def _join(annotations: Annotations, path: Path, samples: list[str]) -> None:
    records, known = read_records(path, samples), set(samples)
    annotations.without_row = [name for name in samples if name not in records.rows]
    annotations.without_sample = [name for name in records.rows if name not in known]
    annotations.notes.append(
        f"{path} describes {len(samples) - len(annotations.without_row):,} of the {len(samples):,} "
        f"samples (header on line {records.header_line}, ids in column {records.id_column + 1})."
    )
    uses = Counter([*records.names, *(annotation.name for annotation in annotations.usable)])
    for i, heading in enumerate(records.names):
        cells = [records.rows[name][i] if name in records.rows else "" for name in samples]
        if i != records.id_column and (heading or any(cells)):
            name = heading if heading and uses[heading] == 1 else f"{heading} (column {i + 1})"
            annotation, note = _interpret(name.strip(), cells)
            annotations.usable += [annotation] if annotation else []
            annotations.notes += [f"{quoted(name.strip())} {note}."] if note else []


def _interpret(name: str, cells: list[str]) -> tuple[Annotation | None, str]:
    """Read a column as numbers or categories if it is of use, with a note for the reader."""
    cells = ["" if cell.lower().strip("[]") in _BLANK else cell for cell in cells]
    with_commas = [cell for cell in cells if "," in cell]
    if with_commas and all(map(_GROUPED.fullmatch, with_commas)):
        if all(map(NUMBER.fullmatch, with_commas)):
            return None, (
                f"is set aside: the comma in {quoted(with_commas[0])} may mark decimals or "
                "thousands; save it with a decimal point and no thousands separators"
            )
        cells = [cell.replace(",", "") for cell in cells]
    cells, respelt = _in_one_case(cells)
    filled = [cell for cell in cells if cell]
    levels = sorted(set(filled), key=_naturally)
    if len(levels) < 2:
        return None, f"is set aside: it {'has one value only' if levels else 'is empty'}"

    values = np.array([_number(cell) for cell in cells])
    found = values[~np.isnan(values)]
    distinct, is_whole = np.unique(found), (found == found.round()).all()
    most_codes = _MAX_LEVELS if (is_batch := names_a_batch(name)) else _MAX_CODES
    are_codes = is_whole and len(distinct) <= min(most_codes, max(len(found) / 3, 2))
    texts = [quoted(level) for level in levels if np.isnan(_number(level))]
    are_numbers = len(found) >= (0.8 if len(texts) > 2 else 0.5) * len(filled)
    if are_numbers and len(distinct) > 1 and not are_codes:
        is_count = len(found) > 10 and np.ptp(found) == len(found) - 1
        if is_whole and len(distinct) == len(found) and (is_count or is_id_heading(name)):
            return None, "is set aside: its values look like ids"
        note = f"is read as numbers, so these count as unknown: {some(texts)}" if texts else ""
        return Annotation(name, values, [], is_batch), note
    if len(levels) > max(0.6 * len(filled), 2):
        return None, "is set aside: its values look like ids, as few samples share one"
    if len(levels) > _MAX_LEVELS:
        return None, f"is set aside: it has {counted(len(levels), 'value')}, above {_MAX_LEVELS}"
    note = respelt and f"is read without regard to letter case, as in {respelt}"
    return Annotation(name, _indices(cells, levels), levels, is_batch), note


def _in_one_case(cells: list[str]) -> tuple[list[str], str]:
    """Give each word its commonest spelling, and return an example too. Case stays if it is all
    that tells the values apart, as in the genotypes AA, Aa and aa."""
    commonest = {cell.casefold(): cell for cell, _ in Counter(cells).most_common()[::-1] if cell}
    changed = [cell for cell in cells if cell and commonest[cell.casefold()] != cell]
    if len(commonest) < 2 or not changed:
        return cells, ""
    return [commonest.get(cell.casefold(), "") for cell in cells], quoted(changed[0])


def _number(cell: str) -> float:
    is_number = NUMBER.fullmatch(cell) and not re.match(r"0\d", cell)  # 007 is a name.
    value = float(cell.replace(",", ".")) if is_number else np.nan
    return value if np.isfinite(value) else np.nan


def _indices(cells: list[str], levels: list[str]) -> np.ndarray:
    index = {level: float(i) for i, level in enumerate(levels)}
    return np.array([index.get(cell, np.nan) for cell in cells])


def _naturally(text: str) -> tuple[str, str]:
    """Return a key that sorts batch 2 before batch 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.casefold()), text

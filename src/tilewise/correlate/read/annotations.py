"""What is known about the samples: the user's annotations, joined by id, the study, and the
library size."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tilewise.correlate.interpret.annotation import Annotation
from tilewise.correlate.interpret.confounding import LIBRARY_SIZE, STUDY, UNEVEN, names_a_batch
from tilewise.correlate.read.folders import naturally
from tilewise.correlate.read.sheets import read_sheet
from tilewise.correlate.store.cohort import EMBEDDED
from tilewise.io.rounded import numbers, read_columns
from tilewise.io.shape import is_id_heading
from tilewise.io.spelling import UNKNOWN, Spelling, is_missing, is_number
from tilewise.runtime.errors import counted, quoted, some

_MAX_LEVELS = 50
_MAX_CODES = 10  # Whole numbers with so few values, such as a stage or a batch, are categories.
_UNKNOWN = re.compile(UNKNOWN, re.IGNORECASE)


@dataclass
class Annotations:
    usable: list[Annotation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    loose_matches: list[str] = field(default_factory=list)  # The notes on ids that are not equal
    without_row: list[str] = field(default_factory=list)  # Samples
    without_sample: list[str] = field(default_factory=list)  # Ids in the file

    def add(self, name: str, cells: list[str], spelling: Spelling) -> None:
        annotation, note = _interpret(name, cells, spelling)
        self.usable += [annotation] if annotation else []
        self.notes += [f"{quoted(name)} {note}."] if note else []


def read_annotations(
    path: Path | None,
    ids: list[str],
    studies: list[str] | None,
    sizes: np.ndarray | None = None,
    embedded: dict[str, list[str]] | None = None,
) -> Annotations:
    """Join a file to these ids. `studies` has each sample's, or is None if the ids are features.
    `sizes` has their library sizes, or NaN, and `embedded` what the matrix itself says of them."""
    annotations = Annotations()
    if studies is None:
        if path:
            annotations.notes.append(f"{path} is not used: it is about samples, not features.")
        return annotations
    if len(names := list(dict.fromkeys(studies))) > 1:
        annotations.usable.append(Annotation(STUDY, _indices(studies, names), names, True))
    if sizes is not None and np.fmax.reduce(sizes) >= UNEVEN * np.fmin.reduce(sizes):
        annotations.usable.append(Annotation(LIBRARY_SIZE, sizes, [], True))
    taken = [annotation.name for annotation in annotations.usable]
    given = _join(annotations, path, ids, taken) if path else []
    own = {name: cells for name, cells in (embedded or {}).items() if name not in given}
    if own:
        annotations.notes.append(f"The matrix brings {counted(len(own), 'annotation')} of its own.")
    for name, cells in own.items():
        annotations.add(f"{name} (in the matrix)" if name in taken else name, cells, Spelling())
    return annotations


def annotate(values: Path, files: list[Path]) -> Annotations:
    """Return what is known about the rows of `values.tsv`. There is one file, or none."""
    table, embedded = read_columns(values), read_columns(values.with_name(EMBEDDED))
    sizes = numbers(table["library_size"]) if "library_size" in table else None
    file = next(iter(files), None)
    return read_annotations(file, embedded.pop("id"), table.get("study"), sizes, embedded)


def _join(annotations: Annotations, path: Path, samples: list[str], taken: list[str]) -> list[str]:
    """Add the columns of the user's file, and return their names."""
    sheet = read_sheet(path, samples)
    annotations.without_row, annotations.without_sample = sheet.without_row, sheet.without_sample
    annotations.notes += sheet.notes
    annotations.loose_matches = sheet.notes[1:]
    headings = [heading for _, heading, _ in sheet.columns]
    uses = Counter(headings + taken)
    for i, heading, cells in sheet.columns:
        if heading or any(cells):
            name = heading if heading and uses[heading] == 1 else f"{heading} (column {i + 1})"
            annotations.add(name.strip(), cells, sheet.spelling)
    return headings


def _interpret(name: str, cells: list[str], spelling: Spelling) -> tuple[Annotation | None, str]:
    """Read a column as numbers or categories if it is of use, with a note for the reader."""
    cells = _without_unknowns(cells)
    if doubt := spelling.doubt_in(cells):
        return None, (
            f"is set aside: the mark in {quoted(doubt)} may be for decimals or thousands; "
            "save it with a decimal point and no thousands separators"
        )
    cells, respelt = _in_one_case(cells)
    filled = [cell for cell in cells if cell]
    levels = sorted(set(filled), key=naturally)
    if len(levels) < 2:
        return None, f"is set aside: it {'has one value only' if levels else 'is empty'}"

    number = dict(zip(levels, _numbers(levels, spelling), strict=True))
    values = np.array([number.get(cell, np.nan) for cell in cells])
    found = values[~np.isnan(values)]
    distinct, is_whole = np.unique(found), (found == found.round()).all()
    most_codes = _MAX_LEVELS if (is_batch := names_a_batch(name)) else _MAX_CODES
    are_codes = is_whole and len(distinct) <= min(most_codes, max(len(found) / 3, 2))
    texts = [quoted(level) for level in levels if np.isnan(number[level])]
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


def _without_unknowns(cells: list[str]) -> list[str]:
    """Blank the cells that say a value is unknown. Among words, None or a dash can be a category,
    while a phrase in brackets is a placeholder."""
    distinct = {cell for cell in cells if not _UNKNOWN.fullmatch(cell)}
    marks = {cell for cell in distinct if is_missing(cell)}
    if not (others := distinct - marks) or not all(map(is_number, others)):
        marks = {mark for mark in marks if others and mark[0] == "["}
    return [cell if cell in distinct and cell not in marks else "" for cell in cells]


def _numbers(cells: list[str], spelling: Spelling) -> list[float]:
    """Convert a column. A sheet that was typed by several hands may have both decimal marks."""
    values = np.array(spelling.for_column(cells).to_floats(cells))
    is_name = [bool(re.match(r"0\d", cell)) for cell in cells]  # Such as 007
    return np.where(np.isfinite(values) & ~np.array(is_name), values, np.nan).tolist()


def _in_one_case(cells: list[str]) -> tuple[list[str], str]:
    """Give each word its commonest spelling, and return an example too. Case stays if it is all
    that tells the values apart, as in the genotypes AA, Aa and aa."""
    commonest = {cell.casefold(): cell for cell, _ in Counter(cells).most_common()[::-1] if cell}
    changed = [cell for cell in cells if cell and commonest[cell.casefold()] != cell]
    if len(commonest) < 2 or not changed:
        return cells, ""
    return [commonest.get(cell.casefold(), "") for cell in cells], quoted(changed[0])


def _indices(cells: list[str], levels: list[str]) -> np.ndarray:
    index = {level: float(i) for i, level in enumerate(levels)}
    return np.array([index.get(cell, np.nan) for cell in cells])

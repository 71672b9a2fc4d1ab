"""What is known about the samples: the user's annotations, joined by id, the study, and the
library size."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path

import numpy as np

from tilewise.correlate.interpret.annotation import Annotation
from tilewise.correlate.interpret.confounding import LIBRARY_SIZE, STUDY, UNEVEN, names_a_batch
from tilewise.correlate.read.column import Column
from tilewise.correlate.read.endpoints import find_endpoints
from tilewise.correlate.read.settings import SurvivalSettings
from tilewise.correlate.read.sheets import read_sheet
from tilewise.correlate.store.cohort import EMBEDDED
from tilewise.io.rounded import numbers, read_columns
from tilewise.io.shape import is_id_heading
from tilewise.io.spelling import Spelling
from tilewise.runtime.errors import InputError, counted, located, nearest, quoted, some

_MAX_LEVELS = 50
_MAX_CODES = 10  # Whole numbers with so few values, such as a stage or a batch, are categories.


@dataclass
class Annotations:
    ids: list[str]
    source: str  # Where they are from, for messages
    columns: dict[str, Column] = field(default_factory=dict)
    usable: list[Annotation] = field(default_factory=list)  # In plain tests
    notes: list[str] = field(default_factory=list)
    loose_matches: list[str] = field(default_factory=list)  # The notes on ids that are not equal
    lone_times: list[str] = field(default_factory=list)  # Of survival, if no event is found
    rows: list[str] = field(default_factory=list)  # Each sample's id in the file, if it has one
    without_row: list[str] = field(default_factory=list)  # Samples
    without_sample: list[str] = field(default_factory=list)  # Ids in the file

    def add(self, name: str, cells: list[str], spelling: Spelling) -> None:
        self.columns[name] = Column.of(name, cells, spelling)

    def column(self, name: str) -> Column:
        """Look up a name from the config, in any letter case."""
        alike = [own for own in self.columns if own.casefold() == name.casefold()]
        if name in self.columns or len(alike) == 1:
            return self.columns[name if name in self.columns else alike[0]]
        longer = [own for own in self.columns if own.casefold().startswith(name.casefold())]
        remedy = f"did you mean {quoted(longer[0])}?" if longer else "set `annotations`"
        if self.columns and not longer:
            match, names = nearest(name, self.columns), some([*map(quoted, self.columns)])
            remedy = f"did you mean {quoted(match)}?" if match else f"use one of {names}"
        raise InputError(f"there is no column {quoted(name)}; {remedy}")

    def covariate(self, name: str, *, as_levels: bool = False) -> Annotation:
        """Read a column that the config names, however few or many values it has."""
        column = self.column(name)
        if doubt := _doubt(column):
            raise InputError(f"column {quoted(column.name)}: {doubt}")
        if not column.levels:
            raise InputError(f"column {quoted(column.name)}: it is empty; name another")
        if _are_numbers(column) and not as_levels:
            return Annotation(column.name, column.numbers, [])
        return _as_levels(_in_one_case(column)[0])


def read_annotations(
    path: Path | None,
    ids: list[str],
    studies: list[str] | None,
    sizes: np.ndarray | None = None,
    embedded: dict[str, list[str]] | None = None,
    survival: SurvivalSettings | None = None,
) -> Annotations:
    """Join a file to these ids. `studies` has each sample's, or is None if the ids are features.
    `sizes` has their library sizes, or NaN, and `embedded` what the matrix itself says of them."""
    annotations = Annotations(ids, str(path or "the matrix's own annotations"))
    if studies is None:
        if path:
            annotations.notes.append(f"{path} is not used: it is about samples, not features.")
        return annotations
    if len(names := list(dict.fromkeys(studies))) > 1:
        annotations.usable.append(Annotation(STUDY, _indices(studies, names), names, True))
        annotations.add(STUDY, studies, Spelling())
    if sizes is not None and np.fmax.reduce(sizes) >= UNEVEN * np.fmin.reduce(sizes):
        annotations.usable.append(Annotation(LIBRARY_SIZE, sizes, [], True))
    taken = [annotation.name for annotation in annotations.usable]
    given = _join(annotations, path, ids, taken) if path else []
    own = {name: cells for name, cells in (embedded or {}).items() if name not in given}
    if own:
        annotations.notes.append(f"The matrix brings {counted(len(own), 'annotation')} of its own.")
    for name, cells in own.items():
        annotations.add(f"{name} (in the matrix)" if name in taken else name, cells, Spelling())
    censored = _of_survival(annotations, survival or SurvivalSettings())
    for name, column in annotations.columns.items():
        if name not in taken + censored:
            annotation, note = _interpret(column)
            annotations.usable += [annotation] if annotation else []
            annotations.notes += [f"{quoted(name)} {note}."] if note else []
    if censored:
        names = [*map(quoted, censored)]
        annotations.notes.append(
            f"Survival is censored, so no plain test is made of {some(names)}."
        )
    return annotations


def annotate(values: Path, files: list[Path], survival: SurvivalSettings) -> Annotations:
    """Return what is known about the rows of `values.tsv`. There is one file, or none."""
    table, embedded = read_columns(values), read_columns(values.with_name(EMBEDDED))
    sizes = numbers(table["library_size"]) if "library_size" in table else None
    file = next(iter(files), None)
    return read_annotations(file, embedded.pop("id"), table.get("study"), sizes, embedded, survival)


def _join(annotations: Annotations, path: Path, samples: list[str], taken: list[str]) -> list[str]:
    """Add the columns of the user's file, and return their names."""
    sheet = read_sheet(path, samples)
    annotations.without_row, annotations.without_sample = sheet.without_row, sheet.without_sample
    annotations.rows = sheet.rows
    annotations.notes += sheet.notes
    annotations.loose_matches = sheet.notes[1:]
    headings = [heading for _, heading, _ in sheet.columns]
    uses = Counter(headings + taken)
    for i, heading, cells in sheet.columns:
        if heading or any(cells):
            name = heading if heading and uses[heading] == 1 else f"{heading} (column {i + 1})"
            annotations.add(name.strip(), cells, sheet.spelling)
    return headings


def _of_survival(annotations: Annotations, settings: SurvivalSettings) -> list[str]:
    with located(f"{annotations.source}, for `survival`, "):
        named = [annotations.column(name).name for name in [*settings.time, settings.event] if name]
    found = find_endpoints(annotations.columns)
    annotations.lone_times = [] if found.paired or named else found.times
    return [*dict.fromkeys(named + found.times + found.events)]


def _interpret(column: Column) -> tuple[Annotation | None, str]:
    """Read a column as numbers or categories if it is of use, with a note for the reader."""
    if doubt := _doubt(column):
        return None, f"is set aside: {doubt}"
    column, respelt = _in_one_case(column)
    name, levels, found = column.name, column.levels, column.known_numbers
    if len(levels) < 2:
        return None, f"is set aside: it {'has one value only' if levels else 'is empty'}"
    if _are_numbers(column):
        is_count = len(found) > 10 and np.ptp(found) == len(found) - 1
        is_unique = (found == found.round()).all() and len(np.unique(found)) == len(found)
        if is_unique and (is_count or is_id_heading(name)):
            return None, "is set aside: its values look like ids"
        texts = [*map(quoted, _texts(column))]
        note = f"is read as numbers, so these count as unknown: {some(texts)}" if texts else ""
        return Annotation(name, column.numbers, [], names_a_batch(name)), note
    if len(levels) > max(0.6 * sum(map(bool, column.cells)), 2):
        return None, "is set aside: its values look like ids, as few samples share one"
    if len(levels) > _MAX_LEVELS:
        return None, f"is set aside: it has {counted(len(levels), 'value')}, above {_MAX_LEVELS}"
    note = respelt and f"is read without regard to letter case, as in {respelt}"
    return _as_levels(column), note


def _doubt(column: Column) -> str:
    return (number := column.spelling.doubt_in(column.cells)) and (
        f"the mark in {quoted(number)} may be for decimals or thousands; "
        "save it with a decimal point and no thousands separators"
    )


def _are_numbers(column: Column) -> bool:
    found, most_codes = column.known_numbers, (_MAX_CODES, _MAX_LEVELS)[names_a_batch(column.name)]
    distinct, is_whole = len(np.unique(found)), (found == found.round()).all()
    are_codes = is_whole and distinct <= min(most_codes, max(len(found) / 3, 2))
    enough = (0.8 if len(_texts(column)) > 2 else 0.5) * sum(map(bool, column.cells))
    return len(found) >= enough and distinct > 1 and not are_codes


def _texts(column: Column) -> list[str]:
    others = {*compress(column.cells, np.isnan(column.numbers))}
    return [level for level in column.levels if level in others]


def _as_levels(column: Column) -> Annotation:
    name, levels = column.name, column.levels
    return Annotation(name, _indices(column.cells, levels), levels, names_a_batch(name))


def _in_one_case(column: Column) -> tuple[Column, str]:
    """Give each word its commonest spelling, and return an example too. Case stays if it is all
    that tells the values apart, as in the genotypes AA, Aa and aa."""
    cells = column.cells
    commonest = {cell.casefold(): cell for cell, _ in Counter(cells).most_common()[::-1] if cell}
    changed = [cell for cell in cells if cell and commonest[cell.casefold()] != cell]
    if len(commonest) < 2 or not changed:
        return column, ""
    return replace(column, cells=[commonest.get(c.casefold(), "") for c in cells]), quoted(
        changed[0]
    )


def _indices(cells: list[str], levels: list[str]) -> np.ndarray:
    index = {level: float(i) for i, level in enumerate(levels)}
    return np.array([index.get(cell, np.nan) for cell in cells])

"""A study that is a file for each sample, as programs that count reads write them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from tilewise.correlate.read import ids
from tilewise.correlate.read.columns import Columns
from tilewise.correlate.read.expression import ExpressionFile
from tilewise.correlate.read.folders import divide_files, name_samples
from tilewise.correlate.read.formats import MEASURES, SAMPLE_FORMATS, STRANDED_PROGRAM, plain
from tilewise.correlate.read.settings import ReadSettings
from tilewise.correlate.read.source import Source, Values, read_whole
from tilewise.io.outline import Options, open_table
from tilewise.io.shape import is_id_heading
from tilewise.io.spelling import is_value
from tilewise.runtime.errors import InputError, counted, quoted, some
from tilewise.runtime.progress import Progress

_STRANDED = 0.8  # The share of the reads on one strand, from which a library counts as stranded


class SampleFiles(Source):
    """Each file is read as any table is, and becomes a row. The first decides the features."""

    def __init__(self, path: Path, settings: ReadSettings) -> None:
        super().__init__(path, "rows")
        self.files, self.others = divide_files(path)
        self.row_ids = name_samples(self.files)
        ids.check_samples(self.samples, self.place_of_sample)
        self.settings, self.program = replace(settings, samples_in="columns"), ""
        self.options = Options(settings.sheet, None, settings.decimal, settings.header)
        self._recognise(Path(self.files[0]))
        self.first, values = self._parse(self.files[0])
        self.column_ids, self.symbols = self.first.features, self.first.symbols
        self.strand = _strand(values) if self.program == STRANDED_PROGRAM else 0

    def place_of_sample(self, i: int) -> str:
        return self.files[i]

    def place_of_feature(self, i: int) -> str:
        return self.first.place_of_feature(i)

    def _recognise(self, file: Path) -> None:
        """Settle the header and the column of values. Counts often come without a header."""
        if self.options.header is None:
            with open_table(file, replace(self.options, header=False)) as table:
                is_headed = not (table.separator and is_value(table.head[0].cells[-1]))
            first = table.head[0][0]
            self.options = replace(
                self.options, header=is_headed or not first or is_id_heading(first)
            )
        with open_table(file, self.options) as table:
            columns = Columns(replace(table, names=table.filled_names))
        if not (self.options.header or self.settings.id_column):
            self.settings = replace(self.settings, id_column=columns.names[0])
        known = next((f for f in SAMPLE_FORMATS if columns.has_all(f.signature)), None)
        if known and known.program == STRANDED_PROGRAM and table.head[0][0] != "N_unmapped":
            known = None
        if known and not self.settings.sample_columns:
            chosen = [columns.names[i] for i in columns.matching([known.values], in_plain=True)]
            self.settings, self.program = (
                replace(self.settings, sample_columns=chosen),
                known.program,
            )

    def _parse(self, file: str) -> tuple[ExpressionFile, np.ndarray]:
        with open_table(Path(file), self.options) as table:
            source, values = read_whole(partial(ExpressionFile, table, self.settings), threads=1)
        if len(source.samples) > 1 and self.program != STRANDED_PROGRAM:
            raise InputError(
                f"{source.table.place}: it has {len(source.samples):,} columns of values "
                f"({some([*map(quoted, source.samples)])}), but stands for one sample; "
                f'choose with a line such as sample_columns: "{source.samples[-1]}" or, if the '
                "files are studies to be joined, list them under input"
            )
        return source, values

    def _read(self, threads: int, part: int, parts: int) -> Iterator[Values]:
        progress = Progress(f"reading {self.path}", len(self.files), "files")
        for file in self.files:
            source, values = self._parse(file)
            if self.strand and _strand(values) != self.strand:
                raise InputError(
                    f"{file}: its reads are not on the strand of those in {self.files[0]}; "
                    "to count both strands, set sample_columns: V2"
                )
            self._check_measure(source)
            if source.features != self.features:
                values = values[self._order(source)]
            progress.advance(1)
            yield Values(values[None, :, self.strand].copy(), partial(self._place, file))

    def _check_measure(self, source: ExpressionFile) -> None:
        """A column may be named after its sample, but not after another measure."""
        names = [plain(own.samples[0]) for own in (source, self.first)]
        if names[0] != names[1] and all(map(MEASURES.fullmatch, names)):
            raise InputError(
                f"{source.table.place}: its values are {quoted(source.samples[0])}, but those of "
                f"{self.files[0]} are {quoted(self.first.samples[0])}; give files of one kind"
            )

    def _order(self, source: ExpressionFile) -> list[int]:
        """Return where a file has each of the first one's features."""
        places = {name: i for i, name in enumerate(source.features)}
        odd = sorted(places.keys() ^ {*self.features})
        if not odd and len(places) == len(source.features) == len(self.features):
            return [places[name] for name in self.features]
        raise InputError(
            f"{source.path}: its {counted(len(source.features), 'feature')} are not the "
            f"{len(self.features):,} of {self.files[0]}"
            + (f", as {quoted(odd[0])} shows" if odd else "")
            + "; if it is cut short, copy it again, or else leave it out by a pattern under input"
        )

    def _place(self, file: str, row: int, column: int) -> str:
        return f"{file}, row {quoted(self.features[column])}"

    def _samples_place(self) -> str:
        return counted(len(self.files), "file") + (self.program and f" of {self.program}")

    def _details(self) -> list[str]:
        how = ["both strands", "the first strand", "the second strand"][self.strand]
        how = f", which counts {how}" if self.program == STRANDED_PROGRAM else ""
        first, *aside = self.first.describe()[2:]
        column = quoted(self.first.samples[self.strand], 200)
        lines = [f"in {self.files[0]}: values in {column}{how}; {first}"]
        if self.others:
            listed = some([quoted(file, 200) for file in self.others], limit=50)
            aside.append(f"set aside {counted(len(self.others), 'other file')}: {listed}")
        return lines + aside


def _strand(counts: np.ndarray) -> int:
    """Choose among STAR's columns: both strands, unless nearly all the reads are on one."""
    totals = np.nansum(counts[:, 1:], axis=0)
    return 1 + int(totals.argmax()) if totals.max() > _STRANDED * totals.sum() else 0

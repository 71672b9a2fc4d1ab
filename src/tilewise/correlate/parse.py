"""Step 1a: a part of an input file is parsed into pieces.

Where the vectors are the file's columns, the pieces are cut as the blocks will be. Unless a later
step has to change their values, they then *are* the blocks, and nothing is written twice.
"""

import pickle
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from tilewise.correlate.expression import Expression
from tilewise.correlate.layout import count_blocks, equal_spans
from tilewise.correlate.limits import check_vectors
from tilewise.correlate.pieces import Piece, write_by_columns, write_by_rows
from tilewise.correlate.settings import SplitSettings
from tilewise.correlate.transforms import TRANSFORMS
from tilewise.text.chunks import estimate_lines

_RECORD = "part.pickle"


def parse_part(
    matrix: Path,
    settings: SplitSettings,
    studies: int,
    part: int,
    parts: int,
    folder: Path,
    threads: int,
) -> None:
    """Parse one of `parts` byte ranges of a matrix, which is one of `studies`."""
    study = Study.parse(matrix, settings, studies > 1, part, parts, folder, threads)
    (folder / _RECORD).write_bytes(pickle.dumps(study))


@dataclass(frozen=True)
class Study:
    """A parsed file, or a part of one. Its values are transformed, unless that needs totals."""

    source: Expression
    pieces: list[Piece]

    @classmethod
    def parse(
        cls,
        matrix: Path,
        settings: SplitSettings,
        joined: bool,
        part: int,
        parts: int,
        folder: Path,
        threads: int,
    ) -> Self:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            source = Expression(matrix, settings, Path(scratch), joined=joined)
            strips, transform = source.read(threads, part, parts), TRANSFORMS[settings.transform]
            if not transform.per_million:
                strips = map(transform.apply, strips)
            if not settings.vectors_in_columns:
                return cls(source, write_by_rows(strips, folder))
            return cls(source, write_by_columns(strips, _spans(source, joined), folder))

    @classmethod
    def of_parts(cls, folders: list[Path]) -> Self:
        parts: list[Self] = [pickle.loads((folder / _RECORD).read_bytes()) for folder in folders]
        pieces, above = [], 0
        for part in parts:
            pieces += [
                replace(piece, rows=slice(above + piece.rows.start, above + piece.rows.stop))
                for piece in part.pieces
            ]
            above += len(part.source.rows.lines)
        parts[0].source.finish(part.source.rows for part in parts[1:])
        return cls(parts[0].source, pieces)


def _spans(source: Expression, joined: bool) -> list[slice]:
    """The blocks of a file whose columns are the vectors. Every part comes to the same."""
    settings, vectors = source.settings, len(source.columns)
    length = estimate_lines(source.table.text, source.table.newline)
    if settings.between == "samples":
        check_vectors(str(source.path), vectors, settings)
        length = min(length, settings.top_variable or length)
    elif not (joined or settings.top_variable):
        check_vectors(str(source.path), vectors, settings)
    return equal_spans(vectors, count_blocks(settings.blocks, vectors, length, settings.is_network))

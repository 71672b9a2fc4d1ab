"""The rows and columns of an expression file that are about the data, and are not data."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

from tilewise.correlate.read.settings import ReadSettings
from tilewise.io.header import NUMBER, Row, is_id_heading, is_value
from tilewise.io.table import Table
from tilewise.runtime.errors import InputError, nearest, quoted, some

# Known names, in lower case and without punctuation, of what would otherwise pass for numbers
_OTHER_IDS = {
    *("id", "idref", "geneid", "gene", "name", "symbol", "genename", "genesymbol", "hugosymbol"),
    *("entrez", "entrezid", "entrezgene", "entrezgeneid", "ncbigeneid", "locusid", "probeid"),
    *("probesetid", "transcriptid", "description", "gid", "uid"),
}
_CHROMOSOMES = {"chr", "chrom", "chromosome", "seqname", "seqnames"}
_PROPERTIES = {
    *("length", "genelength", "effectivelength", "width", "strand", "gccontent"),
    *("gweight", "gorder", "genomiccoordinate", "startposition", "endposition"),
    *_CHROMOSOMES,
}
_POSITIONS = {"start", "end", "stop", "pos", "position"}  # Alone, these might be samples.
_ROWS = re.compile(
    r"__\w+|EWEIGHT|EORDER|Total|TOTAL"  # HTSeq; Cluster; spreadsheets
    r"|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique"  # Older HTSeq
    r"|N_(unmapped|multimapping|noFeature|ambiguous)"  # STAR
)

_KNOWN_FORMS = re.compile(
    r"\D*[_ .](id|length|gc.content|\(bp\))|chromosome.name|(chrom|tx|cds)(start|end)",
    re.IGNORECASE,
)
_FORMULA_ERROR = re.compile(r"#[A-Z/0]+[!?]")

KNOWN, TEXT, DECLARED = "a known annotation", "text", "declared as an annotation"


@dataclass(frozen=True)
class Roles:
    """Columns are given by their field numbers."""

    values: list[int]
    ids: list[int]  # The fields that may hold the ids, the likeliest first
    set_aside: dict[int, str]  # Every field that is not in `values`, and why
    leading_rows: list[tuple[Row, str]]  # Between the header and the data, and why


def is_annotation_row(name: str) -> bool:
    return bool(_ROWS.fullmatch(name))


def assign_roles(table: Table, settings: ReadSettings) -> Roles:
    """Judge by the names and the first rows. The whole file must bear out what is taken as text."""
    columns, rows = table.gct_sizes[2:] if len(table.gct_sizes) == 4 else (0, 0)
    columns = min(columns, len(table.names) - 1)
    aside = _known_columns(table.names) | dict.fromkeys(range(1, columns + 1), DECLARED)
    leading = [(row, DECLARED) for row in table.head[:rows]]
    leading += _leading_rows(table.head[rows:], aside, settings)
    body = [row.cells for row in table.head[len(leading) :] if len(row.cells) >= len(table.names)]
    aside = {
        i: TEXT for i in range(len(table.names)) if _is_text([cells[i] for cells in body])
    } | aside
    ignored = _ignored(table, settings.ignore_columns)
    aside |= dict.fromkeys(ignored, "in ignore_columns")
    named = [_named_column(table, settings.id_column)] if settings.id_column else []
    aside = dict.fromkeys(named, "the ids") | aside
    if 0 not in aside and not _first_holds_values(table, body, named):
        aside[0] = "before the values"

    values = [i for i in range(len(table.names)) if i not in aside]
    if settings.samples_in == "columns":
        aside |= _unchosen(table, values, [row for row, _ in leading], settings.repeated_samples)
    values = [i for i in values if i not in aside]
    if not values:
        raise InputError(
            f"{table.path}, line {table.header_line}: no column of numbers is left; check "
            "ignore_columns, and that the numbers have no units or thousands separators"
        )
    before = [
        i
        for i in range(values[0])
        if i not in ignored and _plain(table.names[i]) not in _PROPERTIES | _POSITIONS
    ]
    likely = [i for i in before[1:] if len({cells[i] for cells in body}) == len(body)]
    return Roles(values, named or (before[:1] + likely) or [0], aside, leading)


def _first_holds_values(table: Table, body: list[list[str]], named: list[int]) -> bool:
    """Numbers in the first column are ids, unless there are signs that they are a sample's."""
    name = table.names[0]
    if not name or is_id_heading(name) or not all(is_value(c[0]) for c in body):
        return False
    if named:
        return True
    first = [cells[0] for cells in body]
    has_fraction = any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in first)
    if has_fraction or len(set(first)) < len(first) or _plain(table.names[-1]) in _OTHER_IDS:
        raise InputError(
            f"{table.path}, line {table.header_line}: the first column, {quoted(name)}, may hold "
            "measurements; name the column of ids as id_column, or add one in front"
        )
    return False


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _known_columns(names: list[str]) -> dict[int, str]:
    plain = list(map(_plain, names))
    known = _OTHER_IDS | _PROPERTIES
    if _CHROMOSOMES.intersection(plain) or " start end " in " ".join(["", *plain, ""]):
        known |= _POSITIONS
    return {
        i: KNOWN
        for i, name in enumerate(names)
        if plain[i] in known or _KNOWN_FORMS.fullmatch(name) or is_annotation_row(name)
    }


def _leading_rows(
    rows: list[Row], aside: dict[int, str], settings: ReadSettings
) -> list[tuple[Row, str]]:
    leading = []
    for row in rows:
        name = row.cells[0]
        cells = [cell for i, cell in enumerate(row.cells) if i and i not in aside]
        words = sum(not is_value(cell) for cell in cells)
        is_transposed = settings.samples_in == "rows" and _plain(name) in _PROPERTIES | _POSITIONS
        if is_transposed or is_annotation_row(name):
            leading.append((row, KNOWN))
        elif 2 * words > len(cells) and not any(map(_is_numeric, cells)):
            leading.append((row, TEXT))
        else:
            break
    return leading


def _is_numeric(cell: str) -> bool:
    """Judge loosely, so that a number in a wrong form is refused and not set aside."""
    return bool(
        _FORMULA_ERROR.fullmatch(cell) or NUMBER.fullmatch(re.sub("[.,' %\u2212]", "", cell))
    )


def _is_text(cells: list[str]) -> bool:
    if (
        all(map(is_value, cells[:: max(len(cells) // 3, 1)]))
        and any(cells[:1])
        and _is_numeric(cells[0])
    ):
        return False  # Spares a wide file the full count
    numbers = sum(map(_is_numeric, cells))
    return sum(not is_value(cell) and not _is_numeric(cell) for cell in cells) > numbers


def check_ignored(tables: list[Table], patterns: list[str]) -> None:
    """A pattern that matches in none of the tables is a slip."""
    for pattern in patterns:
        if not any(_ignored(table, [pattern]) for table in tables):
            raise _no_column(tables[0], "ignore_columns", pattern)


def _ignored(table: Table, patterns: list[str]) -> set[int]:
    return {
        i
        for pattern in patterns
        for i, name in enumerate(table.names)
        if name == pattern or fnmatchcase(name, pattern)
    }


def _named_column(table: Table, name: str) -> int:
    if name not in table.names:
        raise _no_column(table, "id_column", name)
    return table.names.index(name)


def _no_column(table: Table, setting: str, name: str) -> InputError:
    match = nearest(name, table.names[:5000])
    examples = some([quoted(name) for name in ([match] if match else table.names)])
    return InputError(
        f"{table.path}, line {table.header_line}: no column matches {quoted(name)}; "
        f"correct {setting}, using a name such as {examples}"
    )


def _unchosen(
    table: Table, values: list[int], subheadings: list[Row], choice: int | str | None
) -> dict[int, str]:
    """Where a sample has several columns, list those that `repeated_samples` does not choose."""
    by_name: dict[str, list[int]] = {}
    for i in values:
        by_name.setdefault(table.names[i], []).append(i)
    unchosen: dict[int, str] = {}
    for name, fields in by_name.items():
        if len(fields) == 1 or not name:
            continue
        labels = {row.cells[i]: i for row in subheadings[:1] for i in fields if i < len(row.cells)}
        options: dict[int | str | None, int] = dict(enumerate(fields, start=1))
        options.update(labels.items() if len(labels) == len(fields) else ())
        if choice not in options:
            choices = some([quoted(o) if isinstance(o, str) else str(o) for o in options])
            raise InputError(
                f"{table.path}, line {table.header_line}, column {fields[1] + 1}: the sample name "
                f"{quoted(name)} is repeated; rename it, or choose which of its columns to use by "
                f"setting repeated_samples to one of {choices}"
            )
        unchosen |= {i: "not chosen by repeated_samples" for i in fields if i != options[choice]}
    return unchosen

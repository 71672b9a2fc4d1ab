"""Which of a table's columns are values, which are ids, and which only describe the rows."""

from dataclasses import dataclass, field, replace

from tilewise.correlate.read import properties
from tilewise.correlate.read.columns import Columns
from tilewise.correlate.read.families import find_family, unchosen_repeats
from tilewise.correlate.read.first_column import holds_values, is_headed_as_ids
from tilewise.correlate.read.formats import FORMATS, OTHER_ROWS, SYMBOLS, Format
from tilewise.correlate.read.likeness import present
from tilewise.correlate.read.properties import DOUBTFUL, ROW_NUMBER, property_named
from tilewise.correlate.read.settings import ReadSettings
from tilewise.io.head import Row
from tilewise.io.outline import Outline
from tilewise.io.shape import is_id_heading
from tilewise.io.spelling import is_like_a_number, is_number, is_value
from tilewise.runtime.errors import InputError, quoted

KNOWN, TEXT, DECLARED = "a known annotation", "text", "declared as an annotation"

_IGNORED, _IDS, _MOST_ID_COLUMNS = "in ignore_columns", "ids", 6


@dataclass
class Roles:
    """Columns are given by their field numbers."""

    table: Outline  # Without the leading rows
    leading_rows: list[tuple[Row, str]]  # Between the header and the data, and why
    set_aside: dict[int, str] = field(default_factory=dict)  # Every field not in `values`, and why
    values: list[int] = field(default_factory=list)
    ids: list[int] = field(default_factory=list)  # The fields that may be, the likeliest first
    symbols: list[int] = field(default_factory=list)  # Likewise
    doubtful_text: list[int] = field(default_factory=list)  # These may be samples with many words.
    zero_is_missing: bool = False

    def exclude(self, reasons: dict[int, str]) -> None:
        """Set these columns aside. One that is so already keeps its reason."""
        self.set_aside = reasons | self.set_aside
        self.values = [i for i in self.values if i not in reasons]

    def keep_only(self, fields: list[int], reason: str) -> None:
        self.exclude(dict.fromkeys({*self.values} - {*fields}, reason))


def assign_roles(table: Outline, settings: ReadSettings) -> Roles:
    """Judge by the names and the first rows. The whole file must bear out what is taken as text."""
    if table.separator and not table.header_line:
        table = replace(table, names=table.filled_names)
    declared, leading = _leading_rows(table, settings)
    table = table.without_rows(len(leading) - len(table.subheadings))
    columns = Columns(table)
    roles = Roles(table, leading, values=[*range(len(table.names))])
    if settings.id_column and settings.id_column not in table.names:
        raise columns.none_matches("id_column", settings.id_column)
    named = [table.names.index(settings.id_column)] if settings.id_column else []
    roles.exclude(dict.fromkeys(named, _IDS))
    roles.exclude(dict.fromkeys(columns.matching(settings.ignore_columns), _IGNORED))
    roles.exclude(dict.fromkeys(declared, DECLARED))
    roles.exclude({i: TEXT for i in roles.values if columns.is_text(i)})

    recognised = (f for f in FORMATS if columns.has_all(f.signature))
    known = next((f for f in recognised if not f.samples or _values_of(f, roles, columns)), None)
    if settings.sample_columns not in ([], ["*"]):
        for pattern in settings.sample_columns:
            if not columns.matching([pattern]):
                raise columns.none_matches("sample_columns", pattern)
        roles.keep_only(columns.matching(settings.sample_columns), "not in sample_columns")
    elif roles.values and columns.rows:
        _weigh_evidence(roles, columns, known, settings)
    else:
        roles.exclude({0: _IDS})
    if settings.samples_in == "columns":
        subheadings = [row for row, _ in leading]
        unchosen = unchosen_repeats(columns, roles.values, subheadings, settings.repeated_samples)
        roles.exclude(dict.fromkeys(unchosen, "not chosen by repeated_samples"))
    if not roles.values:
        raise InputError(
            f"{table.place}: no column of numbers is left; check ignore_columns and "
            "sample_columns, and that the numbers have no units"
        )
    roles.ids = named or _id_columns(roles, columns, settings)
    if settings.samples_in == "columns":
        roles.symbols = _symbol_columns(roles, columns)
        is_intensity = known and "intensity" in columns.plain_names[roles.values[0]]
        roles.zero_is_missing = bool(known and known.zero_is_missing and is_intensity)
    if table.separator and not (settings.sample_columns or (known and known.samples)):
        texts = (i for i, why in roles.set_aside.items() if why == TEXT and i > 0)
        roles.doubtful_text = [i for i in texts if not property_named(columns.names[i])]
    return roles


def _weigh_evidence(
    roles: Roles, columns: Columns, known: Format | None, settings: ReadSettings
) -> None:
    """Take the surest evidence first, so that the rest is judged beside fewer wrong columns."""
    of_samples, takes_all = settings.samples_in == "columns", bool(settings.sample_columns)
    if known and of_samples and not takes_all:
        _apply_format(roles, columns, known)
    if is_headed_as_ids(columns, roles.values):
        roles.exclude({0: _IDS})
    roles.exclude(dict.fromkeys(properties.row_numbers(columns, roles.values), ROW_NUMBER))
    if roles.values[:1] == [0] and not holds_values(columns, roles.values[1:], settings):
        roles.exclude({0: _IDS})
    if of_samples and not takes_all and (found := find_family(columns, roles.values)):
        main, about = found
        for family in about:
            reason = f"about the values in {quoted(main.pattern)}"
            roles.exclude(dict.fromkeys(family.columns.values(), reason))

    doubtful = []
    among = properties.among_samples if of_samples else properties.among_features
    for judge in among, properties.summaries:
        verdicts = judge(columns, roles.values) if roles.values else {}
        doubtful += [i for i, why in verdicts.items() if why == DOUBTFUL]
        roles.exclude({i: why for i, why in verdicts.items() if why != DOUBTFUL})
    if not takes_all and (doubtful := sorted({*doubtful} & {*roles.values})):
        raise properties.doubt(columns, doubtful, "sample" if of_samples else "feature")


def _apply_format(roles: Roles, columns: Columns, known: Format) -> None:
    if known.samples:
        roles.keep_only(_values_of(known, roles, columns), f"not {known.program}'s values")
        return
    own = columns.matching(f"{known.signature}, {known.annotations}".strip(", ").split(", "), True)
    # Beside samples that are called A and C, B is no statistic.
    if any(len(columns.names[i]) == 1 for i in {*roles.values} - {*own}):
        own = [i for i in own if len(columns.names[i]) > 1]
    roles.exclude(dict.fromkeys(own, f"{known.program}'s annotation"))


def _values_of(known: Format, roles: Roles, columns: Columns) -> list[int]:
    """A program may write the columns of a measure that it did not compute, and fill in zeros."""
    for pattern in known.samples.split(", "):
        fields = [i for i in columns.matching([pattern], True) if i not in roles.set_aside]
        if any(present(columns.values(i)).any() for i in fields):
            preferred = [f.samples for f in FORMATS[: FORMATS.index(known)] if f.samples != pattern]
            return sorted({*fields} - {*columns.matching(preferred, True)})
    return []


def _id_columns(roles: Roles, columns: Columns, settings: ReadSettings) -> list[int]:
    """List the first column of text or ids, then the others without repeats, and last the row
    numbers. There may be none, and the rows are then numbered."""

    def share_distinct(i: int) -> float:
        cells = [cell for cell in columns.cells(i) if cell]
        return len(set(cells)) / max(len(cells), 1)

    def can_be(i: int, why: str) -> bool:
        named = property_named(columns.names[i])
        is_numbered = not columns.is_text(i) and not (named and named[0].noun == _IDS)
        is_other = named and named[0].noun != _IDS and named[1]
        return why not in (_IGNORED, ROW_NUMBER) and (why == _IDS or not (is_numbered or is_other))

    aside = sorted(roles.set_aside.items())
    before = [i for i, why in aside if i < roles.values[0] and can_be(i, why)]
    after = [i for i, why in aside[-40:] if i > roles.values[-1] and can_be(i, why)]
    numbers = [i for i, why in aside if why == ROW_NUMBER][:1]
    distinct = [i for i in before or after if share_distinct(i) == 1][:_MOST_ID_COLUMNS]
    first = [
        i for i in before[:1] if not numbers or share_distinct(i) > 0.5 or len(columns.rows) < 5
    ]
    fallback = numbers if settings.samples_in == "rows" or not first + distinct else []
    return [*dict.fromkeys(first + distinct + fallback)]


def _symbol_columns(roles: Roles, columns: Columns) -> list[int]:
    named = [
        i
        for i, why in sorted(roles.set_aside.items())
        if why != _IGNORED and SYMBOLS.fullmatch(columns.plain_names[i].replace(" ", ""))
    ]
    # In a GCT file from GTEx, the descriptions are symbols.
    if columns.table.gct_sizes and columns.plain_names[1] == "description":
        cells = columns.cells(1)
        named += [1] * (" " not in "".join(cells) and 2 * len(set(cells)) > len(cells))
    return [i for i in named if columns.is_text(i)][:2]


def _leading_rows(table: Outline, settings: ReadSettings) -> tuple[range, list[tuple[Row, str]]]:
    """Return the columns that a GCT file declares as annotation, and the rows above the data."""
    columns, rows = table.gct_sizes[2:] if len(table.gct_sizes) == 4 else (0, 0)
    declared = range(1, min(columns, len(table.names) - 1) + 1)
    leading = [(row, DECLARED if rows else TEXT) for row in table.subheadings]
    leading += [(row, DECLARED) for row in table.head[: max(rows - len(leading), 0)]]
    last = table.head[-3:]
    fields = [i for i in range(len(table.names))[-200:] if any(is_number(row[i]) for row in last)]
    for row in table.head[len(leading) - len(table.subheadings) :]:
        cells, named = [row[i] for i in fields if i], property_named(row[0])
        words = [c for c in cells if not is_value(c) and c.lower() != table.spelling.missing_word]
        is_index_name = row.filled == 1 and is_id_heading(row[0])  # As pandas writes it
        if OTHER_ROWS.fullmatch(row[0]) or (settings.samples_in == "rows" and named and named[1]):
            leading.append((row, KNOWN))
        elif is_index_name or (
            2 * len(words) > len(cells) and not any(map(is_like_a_number, cells))
        ):
            leading.append((row, TEXT))
        else:
            break
    return declared, leading

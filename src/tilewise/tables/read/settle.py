"""Blocks that were read apart become one table, and the few that were wrong are read again.

So a fault is reported only once its block is known to start where a row does.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate

import pyarrow as pa

from tilewise.io.cells import MAX_ROW_BYTES, open_quote, ragged_row
from tilewise.io.columns import GROUPED, MARK, TEXT, Kinds, type_of
from tilewise.io.dates import DAY_FIRST, EITHER_FIRST, MONTH_FIRST, UNCLEAR
from tilewise.io.spelling import UNITS
from tilewise.runtime.errors import counted, quoted
from tilewise.runtime.threads import ordered_map
from tilewise.tables.read.text import ParsedPart, Reader
from tilewise.tables.read.totals import find_totals
from tilewise.tables.table import Table

_SETTINGS = {"auto": set(), "day_first": {DAY_FIRST}, "month_first": {MONTH_FIRST}}


def read_text(
    reader: Reader, guessed: Iterable[ParsedPart], threads: int
) -> tuple[Table, list[str]]:
    """Return the table, and notes on how it was read."""
    parts = [*_in_step(reader, guessed)]
    table, notes = settle(reader, parts, threads)
    totals, about_totals = find_totals(reader.outline, table, reader.source.totals)
    if totals:  # A label such as Total may have made text of a column, so all is read anew.
        edges = [0, *accumulate(part.scan.rows for part in parts)]

        def without_totals(i: int) -> ParsedPart:
            own = tuple(row - edges[i] for row in totals if edges[i] <= row < edges[i + 1])
            return reader.read(parts[i].start, parts[i].stop, own)

        parts = [*ordered_map(without_totals, range(len(parts)), threads)]
        table, notes = settle(reader, parts, threads)
    return table, _notes_on_lines(reader, parts) + about_totals + notes


def settle(reader: Reader, parts: list[ParsedPart], threads: int) -> tuple[Table, list[str]]:
    """Give each column one type, and return notes on those that may surprise."""
    names = reader.outline.filled_names
    kinds = [frozenset().union(*(part.kinds[i] for part in parts)) for i in range(len(names))]
    kinds = _with_order_of_dates([TEXT if found == {MARK} else found for found in kinds], reader)
    doubtful = [i for i, found in enumerate(kinds) if _is_undecided(found) or _is_unclear(found)]
    types = [pa.string() if i in doubtful else type_of(found) for i, found in enumerate(kinds)]
    texts = [i for i, kind in enumerate(types) if kind == pa.string()]
    month_first = [i for i, found in enumerate(kinds) if MONTH_FIRST in found and i not in texts]

    def final(part: ParsedPart) -> ParsedPart:
        stale = any(part.kinds[i] and "text" not in part.kinds[i] for i in texts) or any(
            EITHER_FIRST in part.kinds[i] and MONTH_FIRST not in part.kinds[i] for i in month_first
        )
        return (
            reader.read(part.start, part.stop, part.left_out, texts, month_first) if stale else part
        )

    def example(i: int) -> str:
        own = [part for part in parts if part.examples[i]]
        own.sort(key=lambda part: "text" not in part.kinds[i])
        return quoted(own[0].examples[i]) if own else ""

    place = f"{reader.source.path}, column"
    doubts = tuple(
        (names[i], f"{place} {quoted(names[i])}: {_explain_dates(kinds[i], example(i))}")
        for i in doubtful
    )
    notes = [
        f"{quoted(names[i])} {note}"
        for i, found in enumerate(kinds)
        if (note := found and _note_on_type(found, i in texts, example(i)))
    ]
    # A column with no value at all is most often one of numbers.
    types = [pa.float64() if kind == pa.null() else kind for kind in types]
    kept = [i for i, name in enumerate(reader.outline.names) if name or kinds[i]]
    blocks = tuple(part.block for part in ordered_map(final, parts, threads) if part.block.rows)
    table = Table(
        pa.schema((names[i], types[i]) for i in kept), blocks, tuple(f"c{i}" for i in kept)
    )
    return replace(table, doubts=doubts), notes


def _is_undecided(kinds: Kinds) -> bool:
    is_open = EITHER_FIRST in kinds and kinds.isdisjoint({DAY_FIRST, MONTH_FIRST})
    return is_open and type_of(kinds) != pa.string()


def _is_unclear(kinds: Kinds) -> bool:
    is_faulty = UNCLEAR in kinds or {DAY_FIRST, MONTH_FIRST} <= kinds
    return is_faulty and kinds.isdisjoint({"text", "whole", "fraction"})


def _explain_dates(kinds: Kinds, example: str) -> str:
    if _is_unclear(kinds):
        return (
            f"its dates, such as {example}, are not all valid in one evident order; write them as "
            "2024-01-31, or list the column under text_columns"
        )
    return (
        f"in dates such as {example} either the day or the month may come first; "
        "set dates: day_first, or month_first"
    )


def _with_order_of_dates(kinds: list[Kinds], reader: Reader) -> list[Kinds]:
    """A column that leaves the order open has that of the setting, or else of all the others."""
    dates = (found for found in kinds if type_of(found) != pa.string())
    shown = {DAY_FIRST, MONTH_FIRST}.intersection(frozenset().union(*dates))
    order = _SETTINGS[reader.source.dates] or (shown if len(shown) == 1 else set())
    return [found | order if _is_undecided(found) else found for found in kinds]


def _note_on_type(kinds: Kinds, is_text: bool, example: str) -> str:
    if is_text and kinds & {"whole", "fraction"}:
        cause = (
            example
            if "text" in kinds and example
            else "values that no type of number holds exactly"
        )
        return f"is text, since beside numbers it has {cause}"
    if is_text and kinds & {"date", "time", UNCLEAR}:
        return "is text, since its dates are not all valid and in one evident order"
    if not is_text and (order := kinds & {DAY_FIRST, MONTH_FIRST}):
        return f"has dates, read with the {min(order)}"
    if not is_text and (units := kinds & {*UNITS}):
        return f"has numbers, read without their {min(units)}"
    if not is_text and GROUPED in kinds:
        return "has numbers with thousands separators"
    if not is_text and MARK in kinds and kinds & {"whole", "fraction"}:
        return f"has {example} for a missing value"
    return ""


def _notes_on_lines(reader: Reader, parts: list[ParsedPart]) -> list[str]:
    outline = reader.outline
    notes = [f"line {row.line} is taken for a title, and skipped" for row in outline.titles]
    if not outline.header_line:
        notes.append("there is no header, so the columns are called V1, V2, ...")
    for row in outline.subheadings:
        notes.append(f"line {row.line} is taken for units or a second header, and skipped")
    for row in outline.footnotes:
        notes.append(f"{quoted(row[0])} is taken for a footnote, and skipped")
    if idle := sum(part.scan.idle_lines for part in parts):
        notes.append(f"skipped {counted(idle, 'blank row')} or comment{'s' * (idle > 1)}")
    if joined := sum(part.scan.lines - part.scan.rows for part in parts) - idle:
        notes.append(f"quoted text holds {counted(joined, 'line break')}")
    return notes


def _in_step(reader: Reader, guessed: Iterable[ParsedPart]) -> Iterator[ParsedPart]:
    """Yield each part from where the one before really ended."""
    outline = reader.outline
    at, line, stop = outline.start, outline.first_line, outline.start
    for part in guessed:
        if part.start - at > MAX_ROW_BYTES:
            break
        if part.start != at:
            if part.block.path.parent == reader.folder:
                part.block.path.unlink()
            part = reader.read(at, part.stop)
        at, line, stop = at + part.scan.consumed, line + part.scan.lines, part.stop
        if part.scan.ragged:
            raise ragged_row(f"{outline.path}, line {line}", part.scan.ragged, outline)
        yield part
    if at < stop:
        raise open_quote(f"{outline.path}, line {line}")

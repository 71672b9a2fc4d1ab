"""The columns of numbers that describe the rows, and are not measurements.

A name is never enough. The values must be such as the name calls for, and must not be those of a
sample. Where they might be either, the user is asked.
"""

import json
import re
from collections.abc import Callable, Iterator
from itertools import chain, pairwise

import numpy as np

from tilewise.correlate.read.columns import Columns
from tilewise.correlate.read.formats import (
    CONTROLS,
    END,
    PROPERTIES,
    ROW_NUMBERS,
    START,
    Property,
    plain,
)
from tilewise.correlate.read.likeness import is_probability, is_whole, present
from tilewise.io.shape import is_id_heading
from tilewise.io.summaries import find_summaries, statistics_named
from tilewise.runtime.errors import InputError, quoted

ROW_NUMBER, DOUBTFUL = "row numbers", "doubtful"

_NAMES = re.compile("|".join(kind.names for kind in PROPERTIES))
_HINTS = re.compile(rf"\b({'|'.join(kind.hints for kind in PROPERTIES if kind.hints)})\b")
_HUMP, _LONGEST_NAME = re.compile(r"(?<=[a-z]{2})(?=[A-Z])"), 60
_MOST_AT_AN_END, _MOST_SUMMED, _MOST_NEIGHBOURS = 40, 5000, 200
_SHORT_COUNT, _LONG_COUNT = 4, 8
_INDEX = re.compile(r"$|unnamed|index|\.\.\.\d", re.IGNORECASE)  # As pandas and readr name it
_TESTS: dict[str, Callable[[np.ndarray], object]] = {
    "whole": is_whole,
    "positive": lambda values: (present(values) >= 0).all(),
    "probability": is_probability,
    "any": lambda values: True,
}


def _at_the_ends(fields: list[int]) -> list[int]:
    return sorted({*fields[:_MOST_AT_AN_END], *fields[-_MOST_AT_AN_END:]})


def row_numbers(columns: Columns, fields: list[int]) -> Iterator[int]:
    """Yield the columns that count the rows. Some rows may have been dropped, or sorted, since."""
    for i in _at_the_ends(fields):
        is_called_so = bool(ROW_NUMBERS.fullmatch(columns.plain_names[i]))
        if not (is_called_so or i in (fields[0], fields[-1])):
            continue
        values = columns.values(i)
        if (
            np.isnan(values).any()
            or not is_whole(values)
            or not len(set(values)) == len(values) > 1
        ):
            continue
        steps, is_long = np.diff(values), len(values) >= _LONG_COUNT
        counts = values[0] in (0, 1) and (steps == 1).all() and len(values) >= _SHORT_COUNT
        if is_called_so:
            is_index = i < fields[-1] and (_INDEX.match(columns.names[i]) or columns.is_text(i + 1))
            is_evident = counts or is_index or (is_long and (steps > 0).all())
        else:
            is_evident = counts and is_long and not columns.is_in_a_series(i, fields)
        if is_evident:
            yield i


def summaries(columns: Columns, fields: list[int]) -> dict[int, str]:
    """Return the columns that are a statistic of the others, and those that may be."""
    names, ends = [columns.names[i] or " " for i in fields], (fields[0], fields[-1])
    named = statistics_named(names)
    is_wide = len(fields) > _MOST_NEIGHBOURS and not named
    if is_wide and not any(columns.likeness(i, fields).is_far for i in ends):
        return {}  # The sum of so many would stand out.
    rows = [row for row in columns.rows if any(row[i].strip("0.,") for i in ends)]
    if len(rows) < 3:  # A file that is sorted may start with zeros alone.
        rows += [row.cells for row in columns.table.tail if len(row.cells) > fields[-1]]
    rows = rows[:: len(rows) // max(_MOST_SUMMED // len(fields), 6) + 1]
    to_floats = columns.table.spelling.to_floats
    values = np.array([to_floats([row[i] for i in fields]) for row in rows]).reshape(
        -1, len(fields)
    )
    found, unproven = find_summaries(names, values.T)
    if 2 * len(named) < len(names):  # The mean of a group whose members cannot be told
        means = (i for i in named if named[i] == "mean" and not re.search(r"\d", names[i]))
        unproven += [i for i in means if i not in found]
    return {fields[i]: f"the {kind} of other columns" for i, kind in found.items()} | {
        fields[i]: DOUBTFUL for i in unproven
    }


def property_named(name: str, values: np.ndarray | None = None) -> tuple[Property, bool] | None:
    """Return what a name stands for, if the values fit it, and whether it is hardly a sample's."""
    words = plain(_HUMP.sub(" ", name.replace("%", " percent ")))
    joined = words.replace(" ", "")
    if len(joined) > _LONGEST_NAME or not (_NAMES.fullmatch(joined) or _HINTS.search(words)):
        return None
    fitting = [kind for kind in PROPERTIES if values is None or _TESTS[kind.values](values)]
    sure = ((kind, True) for kind in fitting if re.fullmatch(kind.names, joined))
    hinted = ((k, False) for k in fitting if k.hints and re.search(rf"\b({k.hints})\b", words))
    return next(chain(sure, hinted), None)


def among_features(columns: Columns, fields: list[int]) -> dict[int, str]:
    """Where the columns are features, any kind of value is usual, and only ids are not data."""
    found = {}
    for i in _at_the_ends(fields):
        named = property_named(columns.names[i])
        is_ids = named and named[0].noun == "ids" and (named[1] or is_id_heading(columns.names[i]))
        if is_ids and is_whole(columns.values(i)) and not columns.is_in_a_series(i, fields):
            found[i] = "ids"
    return found


def among_samples(columns: Columns, fields: list[int]) -> dict[int, str]:
    """Return what each column that is no sample holds."""
    names, aside = columns.names, {*range(len(columns.names))} - {*fields}
    suspects = (i for i in fields if property_named(names[i]))
    hinted = {i: named for i in suspects if (named := property_named(names[i], columns.values(i)))}
    if not (samples := [i for i in fields if i not in hinted]):
        hinted = {i: named for i, named in hinted.items() if named[1]}
        samples = [i for i in fields if i not in hinted] or fields
    surest = _in_a_series(columns, samples)
    found = dict.fromkeys(_coordinates(columns, surest, hinted), "positions")
    for i, (kind, is_sure) in hinted.items():
        if i not in found and (verdict := _judge_named(columns, i, kind, is_sure, surest)):
            found[i] = verdict
    for end in samples, samples[::-1]:
        middle = end[len(end) // 2 :][:_MOST_NEIGHBOURS]
        for i in end[: min(len(end) // 2, _MOST_AT_AN_END)]:
            last = middle[0]
            is_fenced = any(min(i, last) < j < max(i, last) for j in (*aside, *found))
            if verdict := _judge_unnamed(
                columns, i, [j for j in middle if j not in found], is_fenced
            ):
                found[i] = verdict
    return found


def _in_a_series(columns: Columns, fields: list[int]) -> list[int]:
    """Leave out the columns near the ends that are named like no other, if they are the fewer."""
    ends = _at_the_ends(fields)
    odd = {i for i in ends if not columns.is_in_a_series(i, ends)}
    return [i for i in fields if i not in odd] if 2 * len(odd) < len(fields) else fields


def _coordinates(
    columns: Columns, samples: list[int], hinted: dict[int, tuple[Property, bool]]
) -> Iterator[int]:
    """Yield each start and end that stand together, where the end never comes before the start."""
    for a, b in pairwise(hinted):
        if b == a + 1 and START.search(columns.plain_names[a]):
            start, end = columns.values(a), columns.values(b)
            is_ordered = END.search(columns.plain_names[b]) and not (end < start).any()
            is_outside = not samples[0] < a < samples[-1]
            if is_ordered and is_outside and not columns.likeness(a, samples).is_as_a_sample:
                yield from (a, b)


def _judge_named(
    columns: Columns, field: int, kind: Property, is_sure: bool, samples: list[int]
) -> str:
    likeness, in_a_series = columns.likeness(field, samples), columns.is_in_a_series(field, samples)
    is_before, is_outside = field < samples[0], not samples[0] < field < samples[-1]
    are_a_series = columns.is_in_a_series(samples[-1], samples)
    if likeness.is_judged and not (are_a_series or likeness.samples_agree):
        # Beside mixed measurements, a length or a score is as likely one more.
        return "" if not is_sure else kind.noun if likeness.is_far or len(samples) < 2 else DOUBTFUL
    if likeness.is_other_kind:
        return kind.noun
    if in_a_series or (likeness.is_as_a_sample and not (is_sure and is_outside)):
        return ""
    if is_sure:
        is_plain = likeness.differs or (is_outside and not likeness.is_as_a_sample)
        return kind.noun if is_plain else DOUBTFUL
    if likeness.is_far or (likeness.strays and is_outside):
        return kind.noun
    is_called_ids = kind.noun == "ids" and is_id_heading(columns.names[field])
    return kind.noun if is_before and is_called_ids and not likeness.is_judged else ""


def _judge_unnamed(columns: Columns, field: int, samples: list[int], is_fenced: bool) -> str:
    """Judge a column near an end, whose name says nothing but may break the samples' pattern."""
    name, others = columns.plain_names[field], [columns.plain_names[i] for i in samples]
    if len(samples) < 2 or columns.is_in_a_series(field, samples) or CONTROLS.search(name):
        return ""
    likeness = columns.likeness(field, samples)
    if likeness.follows or not (likeness.differs and likeness.is_judged):
        return ""
    are_numbered = sum(bool(re.search(r"\d", other)) for other in others) >= 0.8 * len(others)
    are_a_series = columns.is_in_a_series(samples[-1], samples[-2:])
    if (are_numbered and not re.search(r"\d", name)) or (is_fenced and are_a_series):
        is_plain = likeness.is_other_kind or likeness.is_far or is_fenced
        return "values unlike the samples'" if is_plain else DOUBTFUL * (not likeness.is_as_wide)
    is_unlike = likeness.is_other_kind and (
        likeness.is_far or is_probability(columns.values(field))
    )
    return DOUBTFUL if is_unlike else ""


def doubt(columns: Columns, fields: list[int], noun: str) -> InputError:
    names = [columns.names[i] for i in fields]
    one = len(names) == 1
    return InputError(
        f"{columns.table.place}: {', '.join(map(quoted, names))} may be "
        f"{f'a {noun}' if one else f'{noun}s'}, or only describe the rows; set ignore_columns: "
        f"{json.dumps(names, ensure_ascii=False)} or, to keep {'it' if one else 'them'}, "
        'sample_columns: "*"'
    )

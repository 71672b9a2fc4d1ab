"""A table's columns as its first rows show them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import translate
from functools import cached_property, lru_cache

import numpy as np

from tilewise.correlate.read.formats import plain
from tilewise.correlate.read.likeness import Likeness, compare
from tilewise.io.outline import Outline
from tilewise.io.spelling import is_like_a_number, is_value
from tilewise.runtime.errors import InputError, nearest, quoted, some
from tilewise.runtime.threads import slices

_MOST_ROWS, _MOST_COMPARED, _MOST_NAMES = 400, 12, 200


class Columns:
    """Columns are given by their field numbers, and converted only when they are asked for."""

    def __init__(self, table: Outline) -> None:
        self.table, self.names = table, table.names
        rows = [row.cells for row in table.head if len(row.cells) >= len(table.names)]
        self.rows = rows[:_MOST_ROWS]
        self._typed_as_text = {*table.text_fields}
        self._values: dict[int, np.ndarray] = {}

    @cached_property
    def plain_names(self) -> list[str]:
        return [*map(plain, self.names)]

    def cells(self, field: int) -> list[str]:
        return [row[field] for row in self.rows]

    def values(self, field: int) -> np.ndarray:
        if field not in self._values:
            self._values[field] = np.array(self.table.spelling.to_floats(self.cells(field)))
        return self._values[field]

    def likeness(self, field: int, samples: Sequence[int]) -> Likeness:
        others = [i for i in samples[:: len(samples) // _MOST_COMPARED + 1] if i != field]
        return compare(self.values(field), np.array([*map(self.values, others)]))

    def is_in_a_series(self, field: int, others: Sequence[int]) -> bool:
        """Tell whether a column is named like one of the others."""
        names = (self.plain_names[i] for i in others[:_MOST_NAMES] if i != field)
        return _are_named_alike(self.plain_names[field], names)

    def is_text(self, field: int) -> bool:
        """Judge loosely, so that numbers in a wrong form are refused and not set aside."""
        if field in self._typed_as_text:
            return True
        if self._probed_numbers[field]:
            return False
        cells = [cell for cell in self.cells(field) if cell]
        numbers = words = 0
        for cell, count in Counter(cells).items():
            if is_like_a_number(cell):
                numbers += count
            elif not (is_value(cell) or cell.lower() == self.table.spelling.missing_word):
                words += count
            if 2 * max(numbers, words) > len(cells):
                break
        return words > numbers or (bool(cells) and {*cells} <= {"-", "."})

    @cached_property
    def _probed_numbers(self) -> list[bool]:
        """Mark the columns that a few rows show to be numbers, which spares them the full count."""
        width, marks = len(self.names), np.ones(len(self.names), bool)
        for row in self.rows[:: max(len(self.rows) // 2, 1)]:
            for span in slices(width, _MOST_ROWS):  # A piece without text converts faster.
                marks[span] &= ~np.isnan(self.table.spelling.to_floats(row[span]))
        return marks.tolist()

    def matching(self, patterns: Iterable[str], in_plain: bool = False) -> list[int]:
        """List the columns that have one of these names, or match it with * and ?."""
        either = "|".join(f"{translate(p)}|{re.escape(p)}\\Z" for p in patterns)
        names, match = self.plain_names if in_plain else self.names, re.compile(either).match
        return [i for i, name in enumerate(names) if match(name)] if either else []

    def has_all(self, patterns: str) -> bool:
        """Tell whether each of these patterns, between commas, matches a plain name."""
        parts = patterns.split(", ")
        could = all(max(re.split(r"[*?]", p), key=len) in self._all_names for p in parts)
        return could and all(self.matching([pattern], in_plain=True) for pattern in parts)

    @cached_property
    def _all_names(self) -> str:
        return "\n".join(self.plain_names)

    def none_matches(self, setting: str, name: str) -> InputError:
        match = nearest(name, self.names[:5000])
        examples = some([quoted(name) for name in ([match] if match else self.names)])
        return InputError(
            f"{self.table.place}: no column matches {quoted(name)}; "
            f"correct {setting}, using a name such as {examples}"
        )


def _are_named_alike(name: str, others: Iterable[str]) -> bool:
    """Tell whether a plain name belongs to a series with another: s1 with s2, or wt a with ko a."""
    form, words = _form(name), name.split()
    for other in others:
        theirs = other.split()
        if form == _form(other) or (len(name) == len(other) == 1):
            return True
        if len(words) == len(theirs) > 1 and (words[0] == theirs[0] or words[-1] == theirs[-1]):
            return True
        if len(name) == len(other) > 2 and name[:-1] == other[:-1]:
            return True
    return False


@lru_cache(1000)
def _form(name: str) -> str:
    return re.sub(r"\d+", "0", name)

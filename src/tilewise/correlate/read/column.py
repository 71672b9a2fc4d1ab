"""One column of annotations as it was written, with a cell for each sample."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tilewise.correlate.read.folders import naturally
from tilewise.io.spelling import UNKNOWN, Spelling, is_missing, is_number
from tilewise.runtime.errors import InputError, quoted, suggestion

_UNKNOWN = re.compile(UNKNOWN, re.IGNORECASE)
_TRUTHS = {True: {"true", "yes", "on"}, False: {"false", "no", "off"}}  # As YAML takes these words


@dataclass(frozen=True)
class Column:
    name: str
    cells: list[str]  # Empty where the value is unknown
    spelling: Spelling

    @classmethod
    def of(cls, name: str, cells: list[str], spelling: Spelling) -> Self:
        """Blank the cells that say a value is unknown. Among words, None or a dash can be a
        category, while a phrase in brackets is a placeholder."""
        distinct = {cell for cell in cells if not _UNKNOWN.fullmatch(cell)}
        marks = {cell for cell in distinct if is_missing(cell)}
        if not (others := distinct - marks) or not all(map(is_number, others)):
            marks = {mark for mark in marks if others and mark[0] == "["}
        return cls(name, [c if c in distinct and c not in marks else "" for c in cells], spelling)

    @cached_property
    def levels(self) -> list[str]:
        return sorted({*self.cells} - {""}, key=naturally)

    @cached_property
    def numbers(self) -> np.ndarray:
        """Return NaN for what is none. Each column may have its own decimal mark."""
        values = self.spelling.for_column(self.levels).to_floats(self.levels)
        number = {
            level: value
            for level, value in zip(self.levels, values, strict=True)
            if np.isfinite(value) and not re.match(r"0\d", level)  # 007 is a name.
        }
        return np.array([number.get(cell, np.nan) for cell in self.cells])

    @property
    def known_numbers(self) -> np.ndarray:
        return np.asarray(self.numbers[~np.isnan(self.numbers)])

    def has(self, values: Sequence[str | float]) -> np.ndarray:
        """Mark the samples that have any of a config's values, each of which must occur."""
        wanted = set[str]()
        for value in values:
            if not (found := self._levels_like(value)):
                remedy = suggestion(str(value), self.levels[:30]) if self.levels else "it is empty"
                raise InputError(f"column {quoted(self.name)}: no sample has {value!r}; {remedy}")
            wanted.update(found)
        return np.array([cell in wanted for cell in self.cells])

    def _levels_like(self, value: str | float) -> list[str]:
        if isinstance(value, bool):
            return [level for level in self.levels if level.lower() in _TRUTHS[value]]
        if not isinstance(value, str):
            numbers = self.spelling.to_floats(self.levels)
            return [level for level, own in zip(self.levels, numbers, strict=True) if own == value]
        alike = [level for level in self.levels if level.casefold() == value.strip().casefold()]
        is_by_case = len({*map(str.casefold, self.levels)}) == 1  # As are AA, Aa and aa
        return [value] if is_by_case and value in alike else alike

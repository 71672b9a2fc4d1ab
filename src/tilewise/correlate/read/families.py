"""Files in which each sample has several columns, such as X_FPKM and X_conf_lo.

A family is the columns that share a prefix or suffix, and a grid is several families with the same
stems. Yet ctrl_1, ctrl_2, drug_1 and drug_2 are a grid too. So one is taken for several measures
only if its affixes say so, or if its families hold different kinds of value.
"""

import glob
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tilewise.correlate.read.columns import Columns
from tilewise.correlate.read.formats import ANCILLARIES, MEASURES, plain
from tilewise.correlate.read.likeness import is_probability, present
from tilewise.io.head import Row
from tilewise.runtime.errors import InputError, quoted, some

_BREAK = re.compile(r"[ _.:|/(\[-]+|(?<=\d)(?=[A-Z][A-Za-z]{2})")
_AFFIX = re.compile(r"(?:log2|log10|ci9[059]|\D){1,40}+", re.IGNORECASE)  # It has no numbers.
_MOST_FAMILIES, _MOST_COMPARED = 30, 5


class Family(NamedTuple):
    pattern: str  # As for `sample_columns`. The bare names have "*".
    columns: dict[str, int]  # By stem

    @property
    def measure(self) -> str:
        """Return the words of its affix that name a measure. A bare name stands for one."""
        return " ".join(MEASURES.findall(plain(self.pattern))) or "*" * (self.pattern == "*")

    @property
    def is_ancillary(self) -> bool:
        return bool(ANCILLARIES.search(plain(self.pattern)))


def find_family(columns: Columns, fields: list[int]) -> tuple[Family, list[Family]] | None:
    """Return the family that holds the values and those that are only about them, if there is a
    grid of measures. Stop where there is a choice."""
    for grid in _grids(columns, fields):
        likely = [family for family in grid if not family.is_ancillary] or grid
        likely = [f for f in likely if not _holds_probabilities(columns, f)] or likely
        main = next((family for family in likely if family.measure), likely[0])
        differ = [f for f in grid if f is not main and _differs(columns, f, main)]
        about = [family for family in differ if family not in likely]
        rivals = [family for family in grid if family not in about]
        if _are_named_apart(rivals) or any(family in differ for family in rivals):
            raise _choice(columns, rivals)
        if about and len(rivals) == 1:
            return main, about
    return None


def _are_named_apart(families: list[Family]) -> bool:
    """Tell whether the affixes name different measures. A sample's name may hold such a word too,
    as IFN_beta does, so beside bare names an affix must have no others."""
    kinds = {f.measure or f.is_ancillary for f in families if f.pattern != "*"} - {False}
    is_bare = any(family.pattern == "*" for family in families)
    return len(kinds) > 1 or (is_bare and any(f.measure == plain(f.pattern) for f in families))


def _grids(columns: Columns, fields: list[int]) -> list[list[Family]]:
    """List the grids, with those that take in the most columns first."""
    families = defaultdict[str, dict[str, int]](dict)
    for i in fields:
        for pattern, stem in _splits(columns.names[i]):
            families[pattern][stem] = i
    grids = defaultdict[tuple[bool, frozenset[str]], list[Family]](list)
    for is_suffix in True, False:
        own = {p: f for p, f in families.items() if len(f) > 1 and p.startswith("*") == is_suffix}
        own |= {"*": {columns.names[i]: i for i in fields}} if own else {}
        uses = Counter(stem for family in own.values() for stem in family)
        for pattern, family in own.items():
            if len(shared := {stem: i for stem, i in family.items() if uses[stem] > 1}) > 1:
                grids[is_suffix, frozenset(shared)].append(Family(pattern, shared))
    found = [grid for grid in grids.values() if 1 < len(grid) <= _MOST_FAMILIES]
    found.sort(key=lambda grid: -len(grid) * len(grid[0].columns))
    return [grid for grid in found[:2] if len(grid) * len(grid[0].columns) >= len(fields) / 3]


def _splits(name: str) -> Iterator[tuple[str, str]]:
    """Yield each way to take words off an end of a name, as their pattern and the stem."""
    for gap in _BREAK.finditer(name):
        if gap.start() > 0 and gap.end() < len(name):
            if _AFFIX.fullmatch(suffix := name[gap.start() :]):
                yield "*" + glob.escape(suffix), name[: gap.start()]
            if _AFFIX.fullmatch(prefix := name[: gap.end()]):
                yield glob.escape(prefix) + "*", name[gap.end() :]


def _some_columns(family: Family) -> list[int]:
    return [*family.columns.values()][:_MOST_COMPARED]


def _holds_probabilities(columns: Columns, family: Family) -> bool:
    values = np.concatenate([*map(columns.values, _some_columns(family))])
    return not family.measure and is_probability(values) and bool((values % 1 > 0).any())


def _differs(columns: Columns, family: Family, main: Family) -> bool:
    """Tell whether a family holds another kind of value. Size alone may differ by design, but a
    bound or an error is on one side of its value in every row."""
    samples = _some_columns(main)
    for stem, i in [*family.columns.items()][:_MOST_COMPARED]:
        likeness = columns.likeness(i, samples)
        gaps = present(columns.values(i) - columns.values(main.columns[stem]))
        is_bound = (gaps >= 0).all() or (gaps <= 0).all()
        is_about = main.measure and family.is_ancillary and (likeness.differs or is_bound)
        if not (likeness.is_other_kind or is_about):
            return False
    return True


def _choice(columns: Columns, families: list[Family]) -> InputError:
    """Offer the likeliest family: by its pattern or, if that matches other columns, by names."""
    first = max(families, key=lambda f: (f.pattern == "*", bool(f.measure), not f.is_ancillary))
    fields = sorted(first.columns.values())
    is_exact = columns.matching([first.pattern]) == fields
    line = first.pattern if is_exact else [columns.names[i] for i in fields]
    return InputError(
        f"{columns.table.place}: each sample has several columns "
        f"({some([quoted(family.pattern) for family in families], limit=_MOST_FAMILIES)}); "
        f"choose with a line such as sample_columns: {json.dumps(line, ensure_ascii=False)}"
    )


def unchosen_repeats(
    columns: Columns, fields: list[int], subheadings: list[Row], choice: int | str | None
) -> list[int]:
    """Where a sample's name is repeated, list the columns that are not chosen."""
    by_name = defaultdict[str, list[int]](list)
    for i in fields:
        by_name[columns.names[i]].append(i)
    unchosen = []
    for name, own in by_name.items():
        if len(own) == 1 or not name:
            continue
        labels = {row[i]: i for row in subheadings[:1] for i in own}
        options: dict[int | str | None, int] = dict(enumerate(own, start=1))
        options.update(labels.items() if len(labels) == len(own) else ())
        if choice not in options:
            choices = some([quoted(o) if isinstance(o, str) else str(o) for o in options])
            raise InputError(
                f"{columns.table.place}, column {own[1] + 1}: the sample name {quoted(name)} is "
                "repeated; rename it, or choose which of its columns to use by setting "
                f"repeated_samples to one of {choices}"
            )
        unchosen += [i for i in own if i != options[choice]]
    return unchosen

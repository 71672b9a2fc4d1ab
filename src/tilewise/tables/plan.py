"""A job's checked steps, and how they divide into jobs. The Snakefile imports this light module."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from math import ceil
from typing import Any, Self

from tilewise.runtime import fingerprint

Step = dict[str, Any]  # Its settings, with its kind under "step" and its place under "number"

SPREADING = "covariance", "correlation", "pca", "sample", "lm", "map_reduce"
FREE = "group_by", "ungroup", "regroup", "select", "rename"  # These touch no row.
LIGHT = "covariance", "correlation", "pca", "sample", "select", "rename"  # Hold a block at a time

_SMALL_ROWS, SMALL_CELLS = 100_000, 250_000
_PART_BYTES = 1 << 32  # Seconds of reading, and less of any statistic: less is not worth a job.


@dataclass(frozen=True)
class Source:
    """This is a file and how to read it. Jobs with equal sources share their blocks."""

    path: str
    sheet: str | None = None
    separator: str | None = None
    decimal: str = "auto"
    header: bool | None = None
    dates: str = "auto"
    totals: str = "auto"
    text_columns: list[str] = field(default_factory=list)
    blocks: int | str = "auto"
    parts: int | str = "auto"

    @classmethod
    def of(cls, path: str, settings: Mapping[str, Any]) -> Self:
        given = {f.name: settings[f.name] for f in fields(cls) if f.name in settings}
        return cls(os.path.normpath(path), **given)

    def as_json(self) -> str:
        return json.dumps(asdict(self))

    @property
    def key(self) -> str:
        return fingerprint.of_text(self.as_json())

    def count_parts(self) -> int:
        """Return an even number of parts, so that two cores stay busy."""
        if isinstance(self.parts, int):
            return self.parts
        size = os.path.getsize(self.path) / _PART_BYTES
        return 2 * ceil(size / 2) if size > 0.25 else 1

    def is_narrow(self) -> bool:
        """Tell whether it is surely plain text with at most 500 columns."""
        with open(self.path, "rb") as file:
            head = file.read(1 << 16)
        widths = [len(re.findall(rb"[\t,;| ]", line)) for line in head.splitlines()]
        return not self.separator and b"\0" not in head and len(widths) > 2 and max(widths) < 500


@dataclass(frozen=True)
class TableJob:
    name: str
    source: Source
    steps: list[Step]

    def __post_init__(self) -> None:
        if isinstance(self.source, dict):  # From JSON
            object.__setattr__(self, "source", Source(**self.source))

    def as_json(self) -> str:
        return json.dumps(asdict(self))

    def sources(self) -> dict[str, Source]:
        joined = [Source.of(step["table"], step) for step in self.steps if "table" in step]
        return {source.key: source for source in [self.source, *joined]}

    def functions(self) -> list[str]:
        return [function for step in self.steps for function in functions_of(step)]

    def uses(self, column: str) -> bool:
        """Tell whether a step names a column, other than to keep or drop it."""
        name = re.escape(json.dumps(column)[1:-1])
        settings = [[*step.values()][2:] for step in self.steps if step["step"] != "select"]
        return bool(re.search(rf"(?<!\w){name}(?!\w)", json.dumps(settings), re.IGNORECASE))

    def spreading_step(self) -> int | None:
        """Find the first statistic, if its input is large enough for several jobs."""
        found = (i for i, step in enumerate(self.steps) if step["step"] in SPREADING)
        return next(found, None) if self.source.count_parts() > 1 else None

    def needs_preparing(self) -> bool:
        """Tell whether the first statistic follows steps that its jobs should not each repeat."""
        return any(step["step"] not in FREE for step in self.steps[: self.spreading_step() or 0])

    def is_light(self) -> bool:
        """Tell whether its jobs hold only a few blocks: no query, no groups and no large matrix."""
        return all(step["step"] in LIGHT for step in self.steps) and self.source.is_narrow()


def gets_text(rows: int, columns: int) -> bool:
    """Tell whether a result is small enough to be written as TSV unasked."""
    return rows <= _SMALL_ROWS and rows * columns <= SMALL_CELLS


def functions_of(step: Step) -> list[str]:
    return [step[key] for key in ("function", "map", "reduce") if step.get(key)]

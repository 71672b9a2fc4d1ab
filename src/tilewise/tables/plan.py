"""A job's checked steps, and how they divide into jobs. The Snakefile imports this light module."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from math import ceil
from typing import Any, Self

from tilewise import fingerprint

Step = dict[str, Any]  # Its settings, with its kind under "step" and its place under "number"

SPREADING = "covariance", "correlation", "pca", "sample", "lm", "map_reduce"
FREE = "group_by", "ungroup", "regroup", "select", "rename"  # These touch no row.
LIGHT = "covariance", "correlation", "pca", "sample", "select", "rename"  # Hold a block at a time

_PART_BYTES = 1 << 32  # Seconds of reading, and less of any statistic: less is not worth a job.


@dataclass(frozen=True)
class Source:
    """A file and how to read it. Jobs with equal sources share their blocks."""

    path: str
    sheet: str | None = None
    separator: str | None = None
    decimal: str = "auto"
    header: bool | None = None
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
        """Even, so that two cores stay busy."""
        if isinstance(self.parts, int):
            return self.parts
        size = os.path.getsize(self.path) / _PART_BYTES
        return 2 * ceil(size / 2) if size > 0.25 else 1

    def is_narrow(self) -> bool:
        """Whether it is surely plain text with at most 500 columns."""
        with open(self.path, "rb") as file:
            head = file.read(1 << 16)
        widths = [len(re.findall(rb"[\t,;| ]", line)) for line in head.splitlines()]
        return not self.separator and b"\0" not in head and len(widths) > 2 and max(widths) < 500


@dataclass(frozen=True)
class Plan:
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
        return [function for step in self.steps for function in _functions(step)]

    def spreading_step(self) -> int | None:
        """The first statistic, if its input is large enough for several jobs."""
        found = (i for i, step in enumerate(self.steps) if step["step"] in SPREADING)
        return next(found, None) if self.source.count_parts() > 1 else None

    def needs_preparing(self) -> bool:
        """Whether that statistic follows steps that its jobs should not each repeat."""
        return any(step["step"] not in FREE for step in self.steps[: self.spreading_step() or 0])

    def is_light(self) -> bool:
        """Whether its jobs hold only a few blocks: no query, no groups and no large matrix."""
        return all(step["step"] in LIGHT for step in self.steps) and self.source.is_narrow()


def _functions(step: Step) -> list[str]:
    return [step[key] for key in ("function", "map", "reduce") if step.get(key)]


def make_plan(name: str, job: Mapping[str, Any], kinds: Mapping[str, Any], source: str) -> Plan:
    """`kinds` has the schema of each kind of step. `source` names the config in messages."""
    # Jobs import this module too, and should not wait for the validator.
    from tilewise import user_code
    from tilewise.config import resolve_part
    from tilewise.errors import InputError

    steps = []
    for number, given in enumerate(job["steps"], 1):
        place = f"{source}, at tables.{name}, step {number}"
        given = {given: None} if isinstance(given, str) else given
        if len(given) != 1:
            raise InputError(
                f"{place}: found {len(given)} keys, {', '.join(given)}; start each step with a "
                "dash, indent its settings, and put quotes around an expression with commas"
            )
        ((kind, settings),) = given.items()
        resolve_part(kind, {"enum": [*kinds]}, place)
        schema, place = kinds[kind], f"{place} ({kind})"
        if "shortFor" in schema and not isinstance(settings, dict | None):
            settings = {schema["shortFor"]: settings}
        elif "mappingFor" in schema:
            if isinstance(settings, dict) and None in settings.values():
                raise InputError(
                    f"{place}: {next(k for k, v in settings.items() if v is None)!r} has no value; "
                    "YAML splits {...} at commas, so give each column a line of its own"
                )
            settings = {schema["mappingFor"]: settings}
        steps.append({"step": kind, "number": number} | resolve_part(settings or {}, schema, place))
        for function in _functions(steps[-1]):
            user_code.check(function, place)
    return Plan(name, Source.of(job["input"], job), steps)

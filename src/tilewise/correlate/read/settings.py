"""The settings that say how an expression file and its annotations are to be read."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class ReadSettings:
    """The config's schema describes each field."""

    samples_in: Literal["columns", "rows"]
    sample_columns: list[str]
    ignore_columns: list[str]
    id_column: str | None
    repeated_samples: int | str | None
    sheet: str | None
    decimal: str
    header: bool | None


@dataclass(frozen=True)
class DesignSettings:
    annotations: str | None = None
    samples: dict[str, list[str | float]] = field(default_factory=dict)
    batch: dict[str, Any] | None = None


@dataclass(frozen=True)
class SurvivalSettings:
    time: list[str] = field(default_factory=list)
    event: str | None = None
    event_values: list[str | float] = field(default_factory=list)
    adjust: list[str] = field(default_factory=list)
    patient: str | None = None
    is_off: bool = False

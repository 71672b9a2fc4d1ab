"""The settings that say how an expression file is to be read."""

from dataclasses import dataclass
from typing import Literal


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

"""The part of a job's config that decides what its blocks hold."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, Self


def min_overlap(job: Mapping[str, Any]) -> int:
    """A network picks the largest of many values, and those would come from the least overlap."""
    return int(job["min_overlap"] or (10 if job["network"] else 3))


@dataclass(frozen=True)
class SplitSettings:
    """The config's schema describes each field, and gives its default."""

    samples_in: Literal["columns", "rows"]
    between: Literal["samples", "features"]
    blocks: int | Literal["auto"]
    transform: str
    top_variable: int | None
    ignore_columns: list[str]
    id_column: str | None
    repeated_samples: int | str | None
    sheet: str | None
    decimal: str
    max_vectors: int
    is_network: bool

    @classmethod
    def of_job(cls, job: Mapping[str, Any]) -> Self:
        job = {**job, "is_network": bool(job["network"])}
        return cls(**{field.name: job[field.name] for field in fields(cls)})

    @property
    def vectors_in_columns(self) -> bool:
        return (self.samples_in == "columns") == (self.between == "samples")

"""The part of a job's config that decides what its blocks hold."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, Self

from tilewise.correlate.read.settings import ReadSettings


@dataclass(frozen=True)
class SplitSettings(ReadSettings):
    """The config's schema describes each field, and gives its default."""

    between: Literal["samples", "features"]
    blocks: int | Literal["auto"]
    transform: str
    top_variable: int | None
    max_vectors: int
    is_network: bool
    has_subset: bool

    @classmethod
    def of_job(cls, job: Mapping[str, Any]) -> Self:
        job = {**job, "is_network": bool(job["network"]), "has_subset": bool(job["samples"])}
        return cls(**{field.name: job[field.name] for field in fields(cls)})

    @property
    def vectors_in_columns(self) -> bool:
        return (self.samples_in == "columns") == (self.between == "samples")

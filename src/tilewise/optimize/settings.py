"""A job's config as typed values. The Snakefile and every worker import it, so it stays light."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

KINDS = "benchmark", "function", "command", "panel"


class Variable(NamedTuple):
    type: str  # real, integer or binary
    low: float
    high: float

    @classmethod
    def of_config(cls, given: Any) -> Self:
        if isinstance(given, list):
            given = {"type": "real", "bounds": given}
        if given == "binary" or given["type"] == "binary":
            return cls("binary", 0.0, 1.0)
        return cls(given["type"], *map(float, given["bounds"]))  # To YAML, 1e-3 is text.


@dataclass(frozen=True)
class Problem:
    kind: str
    source: str  # The benchmark, the function, the command, or the cohort
    variables: dict[str, Variable] = field(default_factory=dict)
    objectives: list[str] = field(default_factory=list)
    constraints: list[str] = field(default_factory=list)
    setup: str | None = None
    data: list[str] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    max_features: int = 0

    @classmethod
    def of_config(cls, given: str | dict[str, Any]) -> Self:
        if isinstance(given, str):
            return cls("benchmark", given)
        kind = next(kind for kind in KINDS if given[kind])
        rest = {key: value for key, value in given.items() if key not in KINDS}
        rest["variables"] = {name: Variable.of_config(v) for name, v in given["variables"].items()}
        if kind == "panel":
            rest["objectives"] = ["f1", "f2"]
        return cls(kind, given[kind], **rest)

    @property
    def is_users_code(self) -> bool:
        return self.kind in ("function", "command")

    @property
    def is_vectorised(self) -> bool:
        """Such a problem gets each batch whole, lest its rounding depend on the workers."""
        return self.kind == "benchmark"


@dataclass(frozen=True)
class SearchSettings:
    """With the problem and the seed, this is all that a search depends on."""

    algorithm: str | None
    population: int
    evaluations: int
    in_flight: int | None
    timeout: float
    warm_start: bool

    def algorithm_for(self, problem: Problem) -> str:
        return self.algorithm or ("nsga2" if len(problem.objectives) > 1 else "ga")


@dataclass(frozen=True)
class Engine:
    """It says where the evaluations run, which changes no result."""

    engine: str
    workers: int | None
    address: str | None
    host: str | None
    slurm: dict[str, Any] | None
    memory: int
    seconds: float

    @property
    def is_local(self) -> bool:
        return self.address is None and self.slurm is None


@dataclass(frozen=True)
class Method:
    """It says what an algorithm can take. `algorithms` builds it."""

    label: str
    many_objectives: bool
    by_differences: bool  # It steps along differences of points, which choices do not have.


METHODS = {
    "nsga2": Method("NSGA-II", many_objectives=True, by_differences=False),
    "spea2": Method("SPEA2", many_objectives=True, by_differences=False),
    "pesa2": Method("PESA2", many_objectives=True, by_differences=False),
    "smpso": Method("SMPSO", many_objectives=True, by_differences=True),
    "gde3": Method("GDE3", many_objectives=True, by_differences=True),
    "ga": Method("GA", many_objectives=False, by_differences=False),
    "de": Method("DE", many_objectives=False, by_differences=True),
    "pso": Method("PSO", many_objectives=False, by_differences=True),
}

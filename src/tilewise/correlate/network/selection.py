"""Which edges a job keeps, and how many it may."""

from dataclasses import dataclass

from tilewise.runtime.errors import InputError

MAX_EDGES = 10_000_000


@dataclass(frozen=True)
class Selection:
    """The config's schema describes each field."""

    top_k: int | None
    min_abs: float | None

    def most_edges(self, vectors: int) -> int:
        if self.top_k:
            return vectors * min(self.top_k, vectors - 1)
        return min(vectors * (vectors - 1) // 2, MAX_EDGES)

    def check_size(self, vectors: int, length: int) -> None:
        if length < 3:
            raise InputError(
                f"a network needs vectors of 3 values or more, and these have {length}; "
                "check `between` and `samples_in`"
            )
        if self.most_edges(vectors) > MAX_EDGES:
            raise InputError(
                f"top_k {self.top_k:,} of {vectors:,} nodes is more than the limit of "
                f"{MAX_EDGES:,} edges; lower it to {MAX_EDGES // vectors:,}, or set top_variable"
            )

    def check_found(self, edges: int) -> None:
        if not self.top_k and edges > MAX_EDGES:
            raise InputError(
                f"min_abs {self.min_abs} keeps more than the limit of {MAX_EDGES:,} edges; "
                "raise it, or add top_k"
            )

    def __str__(self) -> str:
        kept = f"the {self.top_k:,} strongest edges of each node" if self.top_k else "every edge"
        return kept + (f" with an absolute value of {self.min_abs} or more" if self.min_abs else "")

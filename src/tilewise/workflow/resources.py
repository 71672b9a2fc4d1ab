"""The threads, memory and time that a job asks for."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

from tilewise.runtime.machine import memory_limit
from tilewise.workflow.internals import Inputs, Snakemake, Wildcards

MAX_THREADS = 16
TIME_MARGIN = 8
_LIBRARIES_MB = 300
_SNAKEMAKE_MB = 250  # On a node, a job runs under two processes of Snakemake's own.

Estimate = float | Callable[[Wildcards, Inputs], float]
Needs = dict[str, Callable[..., int]]


def per_input_byte(factor: float, most: float = float("inf")) -> Estimate:
    return lambda wildcards, input: min(factor * input.size, most)


@dataclass(frozen=True)
class Resources:
    snakemake: Snakemake

    def needs(
        self, memory: Estimate = 0, seconds: Estimate = 0, libraries_mb: int = _LIBRARIES_MB
    ) -> Needs:
        """Return a rule's `resources`, from the bytes of its data and its seconds on one core.

        The time has a wide margin, for slow nodes and shared disks, and each retry asks for as
        much again of both.
        """

        def estimate(amount: Estimate, wildcards: Wildcards, input: Inputs) -> float:
            return amount(wildcards, input) if callable(amount) else amount

        def mem_mb(wildcards: Wildcards, input: Inputs, attempt: int) -> int:
            base = libraries_mb + _SNAKEMAKE_MB * self.snakemake.on_cluster
            return attempt * ceil(base + estimate(memory, wildcards, input) / 1e6)

        def runtime(wildcards: Wildcards, input: Inputs, threads: int, attempt: int) -> int:
            minutes = estimate(seconds, wildcards, input) / threads / 60
            return attempt * ceil(5 + TIME_MARGIN * minutes)

        return {"mem_mb": mem_mb, "runtime": runtime}

    def threads(self, work: float, share: float = 1) -> int:
        """Give a thread for each million of `work`, up to the job's share of the cores. On a
        cluster the cores are those of one submission, and so all the job's own."""
        cores = (self.snakemake.cores or MAX_THREADS) * (1 if self.snakemake.on_cluster else share)
        return max(1, min(int(cores), int(work / 1e6), MAX_THREADS))

    def memory_for_data(self) -> float:
        """Return the most that one job can have, less its libraries. A cluster's is known only if
        the user gives it."""
        limits = [given * 1e6] if (given := self.snakemake.memory_mb) else []
        limits += [] if self.snakemake.on_cluster else [memory_limit()]
        return max(min(limits, default=float("inf")) - 2e8, 0)

"""Whole processes, timed on two cores."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

HERE = Path(__file__).absolute().parent
CORES = 2


def start(folder: Path) -> Path:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    folder.mkdir(parents=True, exist_ok=True)
    return folder.absolute()


@dataclass(frozen=True)
class Options:
    folder: Path
    repeats: int
    only: list[str]

    def wants(self, case: str) -> bool:
        return any(words in case for words in self.only or [""])


@dataclass(frozen=True)
class Row:
    """Of a table in the docs."""

    cells: list[object]
    met: bool = True


Rows = Callable[[Options], Iterator[Row]]
TABLES: dict[str, tuple[tuple[str, ...], Rows]] = {}


def table(name: str, *header: str) -> Callable[[Rows], Rows]:
    """Enter a function that gives the rows of a table."""
    return lambda rows: TABLES.setdefault(name, (header, rows))[1]


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float  # Of the largest process


def measure(command: list[str | Path], folder: Path) -> Timing:
    """Through GNU time, whose children do not inherit this process's peak memory."""
    record = folder / "time.txt"
    timed = ["time", "--format", "%e %M", "--output", record, *command]
    done = subprocess.run(timed, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    seconds, kibibytes = map(float, record.read_text().split())
    return Timing(seconds, kibibytes * 1024 / 1e6)


def clear(folder: Path) -> None:
    for name in "results", "logs", ".snakemake":
        shutil.rmtree(folder / name, ignore_errors=True)


def run_tilewise(
    config: dict[str, object], folder: Path, *targets: str, afresh: bool = True
) -> Timing:
    if afresh:
        clear(folder)
    (folder / "config.yaml").write_text(json.dumps(config, default=str))
    return measure([sys.executable, "-m", "tilewise", *targets, "--cores", str(CORES)], folder)


def in_turns(contenders: dict[str, Callable[[], Timing]], repeats: int) -> dict[str, list[Timing]]:
    """So that a noisy minute falls on all of them."""
    turns = [{name: run() for name, run in contenders.items()} for _ in range(repeats)]
    return {name: [turn[name] for turn in turns] for name in contenders}


def best(timings: list[Timing]) -> float:
    return min(timing.seconds for timing in timings)


def peak(timings: list[Timing]) -> float:
    return max(timing.megabytes for timing in timings)


def shown(timings: list[Timing] | None) -> str:
    if not timings or len(timings) == 1:
        return f"{best(timings):.1f}" if timings else ""
    return f"{best(timings):.1f} ({median(timing.seconds for timing in timings):.1f})"

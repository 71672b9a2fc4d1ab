"""What a run will need, and its refusal if that is too much. The Snakefile imports this module."""

import logging
import shutil
from math import comb
from pathlib import Path

from tilewise.correlate.store.settings import SplitSettings
from tilewise.runtime.errors import InputError

log = logging.getLogger(__name__)


def tree_bytes(vectors: int) -> int:
    """Return the size of each pair's distance once, which hclust needs in memory."""
    return 4 * vectors * (vectors - 1)


def disk_bytes(vectors: int) -> int:
    """Return about what the tiles and the matrix of one method take."""
    return 12 * vectors**2


def check_vectors(place: str, vectors: int, settings: SplitSettings) -> None:
    if vectors > settings.max_vectors and not settings.is_network:
        raise InputError(
            f"{_needs(place, vectors, settings)}; {_fewer(settings)}, "
            f"or raise max_vectors from {settings.max_vectors:,}"
        )


def check_run(place: str, vectors: int, settings: SplitSettings, folder: Path) -> None:
    """Refuse a run that is not possible, and state the needs of a large one that is."""
    if vectors < 2:
        raise InputError(
            f"{place}: comparing {settings.between} takes two or more, not {vectors}; "
            "check samples_in and top_variable"
        )
    if settings.is_network:
        return
    check_vectors(place, vectors, settings)
    needs = _needs(place, vectors, settings)
    if disk_bytes(vectors) > (free := shutil.disk_usage(folder).free):
        raise InputError(
            f"{needs}, but {free / 1e9:,.1f} GB of disk is free; {_fewer(settings)}, or make room"
        )
    if disk_bytes(vectors) > 1e9:
        log.info(needs)


def tree_memory(vectors: int) -> int:
    """Allow for the distances, and the index of a matrix file with a column for each vector."""
    return int(1.15 * tree_bytes(vectors))


def why_no_tree(place: str, vectors: int, between: str, available: float) -> str:
    fitting = int((available / tree_memory(1 << 16)) ** 0.5 * (1 << 16)) // 100 * 100
    fewer = f"set top_variable to {fitting:,} or less, " if between == "features" else ""
    return (
        f"{place}: a tree of {vectors:,} {between} needs {tree_memory(vectors) / 1e9:,.1f} GB of "
        f"memory, but {available / 1e9:,.1f} GB is there for it; {fewer}ask for a network or for "
        "matrix.parquet alone, or run with more memory"
    )


def _needs(place: str, vectors: int, settings: SplitSettings) -> str:
    return (
        f"{place}: {vectors:,} {settings.between} make {comb(vectors, 2):,} pairs, "
        f"which need {disk_bytes(vectors) / 1e9:,.1f} GB of disk for each method and "
        f"{tree_bytes(vectors) / 1e9:,.1f} GB of memory for a tree"
    )


def _fewer(settings: SplitSettings) -> str:
    return "set top_variable" if settings.between == "features" else "check samples_in"

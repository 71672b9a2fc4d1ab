"""The list of samples that look wrong, with the evidence in words. Every tree still holds them."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tilewise.correlate.interpret.outliers import too_many_missing
from tilewise.io.rounded import numbers, read_columns

Suspect = tuple[str, str, str]  # The sample, its fault, and the evidence


def list_suspects(values: Path, methods: list[str]) -> list[Suspect]:
    details = defaultdict(list)
    for name, fault, detail in _by_values(values):
        details[name, fault].append(detail)
    for method in methods:
        for name, fault, detail in _by_distance(values.parent / method / "neighbours.tsv", method):
            details[name, fault].append(detail)
    return [(name, fault, "; ".join(texts)) for (name, fault), texts in details.items()]


def _by_values(values: Path) -> Iterator[Suspect]:
    table = read_columns(values)
    missing = numbers(table["missing"])
    shares = missing / (missing + numbers(table["present"]))
    usual = np.median(shares)
    for i in np.flatnonzero(too_many_missing(shares)):
        detail = f"{shares[i]:.0%} missing, where {usual:.0%} is usual"
        yield table["id"][i], "many missing values", detail


def _by_distance(neighbours: Path, method: str) -> Iterator[Suspect]:
    table = read_columns(neighbours)
    closest, isolation = numbers(table["distance"]), numbers(table["isolation"])
    usual = np.median(isolation)
    for i, (name, flag) in enumerate(zip(table["id"], table["flag"], strict=True)):
        if flag == "outlier":
            yield name, flag, f"{method}: {isolation[i]:.3g} from others, {usual:.3g} is usual"
        elif flag:
            detail = f"{closest[i]:.3g} from {table['nearest'][i]}, {usual:.3g} is usual"
            yield name, flag, f"{method}: {detail}"

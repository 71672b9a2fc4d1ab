"""Small ontologies for tests, and the real ones where they are at hand."""

import os
from pathlib import Path

import pytest

from tilewise.align.ontology import CLASS, LABEL
from tilewise.align.read.builder import Builder

REAL = Path(os.environ.get("TILEWISE_DATA", "absent"), "ontologies")
needs_real_data = pytest.mark.skipif(not REAL.is_dir(), reason="TILEWISE_DATA is not set")


def build(side, parents, disjoint=(), synonyms=None, xrefs=None):
    """`parents` maps each label to its parents' labels. An IRI is `side:label`."""
    builder = Builder()
    for label in {*parents, *(parent for row in parents.values() for parent in row)}:
        builder.kinds[f"{side}:{label}"] = CLASS
        builder.names[f"{side}:{label}"].append((LABEL, "", label))
    for label, row in parents.items():
        builder.links["parents"][f"{side}:{label}"] += [f"{side}:{parent}" for parent in row]
    for label, synonym in (synonyms or {}).items():
        builder.names[f"{side}:{label}"].append(("exact", "", synonym))
    for label, row in (xrefs or {}).items():
        builder.xrefs[f"{side}:{label}"] += row
    builder.disjoint += [[f"{side}:{label}" for label in group] for group in disjoint]
    return builder.finish([])


def random_hierarchy(rng, size, cycles=False):
    def parents(i):
        pool = size if cycles and rng.random() < 0.1 else i
        return [f"n{j}" for j in rng.integers(pool, size=rng.integers(3))] if pool else []

    return {f"n{i}": parents(i) for i in range(size)}

"""Test every tree against the annotations, and write the page and the tables behind it."""

import logging
from dataclasses import replace
from itertools import combinations
from math import nan
from pathlib import Path

from tilewise.correlate.interpret.agreement import agreement
from tilewise.correlate.interpret.associations import associate_all
from tilewise.correlate.read.annotations import Annotations, read_annotations
from tilewise.correlate.report import page
from tilewise.correlate.report.grouping import Grouping
from tilewise.correlate.report.suspects import list_suspects
from tilewise.io.rounded import read_columns, write_rows
from tilewise.io.tsv import write_lines
from tilewise.runtime.errors import counted
from tilewise.runtime.job import run

log = logging.getLogger("tilewise")


def write_report(
    settings: page.ReportSettings,
    description: Path,
    values: Path,
    annotations: list[Path],
    tables: Path,
    findings: Path,
    report: Path,
) -> None:
    """The trees' results are in their usual places, beside `values`."""
    described, file = read_columns(values), next(iter(annotations), None)
    known = read_annotations(file, described["id"], described.get("study"))
    if known.without_row:
        log.warning(f"{file} lacks {counted(len(known.without_row), 'sample')}")
    trees = [
        _tested(Grouping.read(values.parent / method / linkage), known, settings.seed)
        for method in settings.methods
        for linkage in settings.linkages
    ]
    suspects = list_suspects(values, settings.methods) if settings.between == "samples" else []
    agreements = {
        (a.name, b.name, k): agreement(a.ids, a.cuts[k], b.ids, b.cuts[k])
        for a, b in combinations(trees, 2)
        for k in sorted(a.cuts.keys() & b.cuts.keys())
    }

    tables.mkdir(exist_ok=True)
    write_rows(tables / "suspects.tsv", ["id", "fault", "evidence"], suspects)
    write_rows(
        tables / "agreement.tsv",
        ["tree", "other_tree", "k", "adjusted_rand"],
        ((*key, index) for key, index in agreements.items()),
    )
    _write_tables(tables, trees, known)
    write_lines(findings, page.findings(page.leading(trees), settings.between, suspects))
    lines = description.read_text("utf-8").splitlines()
    page.write_trees_page(report, settings, lines, known, suspects, trees, agreements)


def _tested(tree: Grouping, known: Annotations, seed: int) -> Grouping:
    if not tree.k:
        return tree
    return replace(tree, tested=associate_all(known.usable, tree.cuts[tree.k], seed))


def _write_tables(folder: Path, trees: list[Grouping], known: Annotations) -> None:
    write_rows(
        folder / "suggestions.tsv",
        ["method", "linkage", "k", "support"],
        ((t.method, t.linkage, nan if t.support == "none" else t.k, t.support) for t in trees),
    )
    write_rows(
        folder / "unmatched.tsv",
        ["id", "only_in"],
        [(name, "matrix") for name in known.without_row]
        + [(name, "annotations") for name in known.without_sample],
    )
    keys = ["method", "linkage", "k", "annotation"]
    tested = [
        ((tree.method, tree.linkage, tree.k, found.annotation.name), found, q)
        for tree in trees
        for found, q in tree.tested
    ]
    write_rows(
        folder / "associations.tsv",
        [*keys, "test", "strength", "p_value", "q_value"],
        ((*key, found.test, found.strength, found.p_value, q) for key, found, q in tested),
    )
    write_rows(
        folder / "cross_tables.tsv",
        [*keys, "row", "cluster", "value"],
        (
            (*key, name, cluster, value)
            for key, found, _ in tested
            for name, row in zip(found.rows, found.table.tolist(), strict=True)
            for cluster, value in enumerate(row, start=1)
        ),
    )


if __name__ == "__main__":
    run(write_report)

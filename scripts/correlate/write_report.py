"""Test the groups and trees against the annotations, and write the page and its tables."""

import logging
from itertools import combinations
from math import nan
from pathlib import Path

from tilewise.correlate.interpret.agreement import agreement
from tilewise.correlate.interpret.associations import Association
from tilewise.correlate.interpret.hazards import Hazard
from tilewise.correlate.interpret.survival import LogRank
from tilewise.correlate.read.settings import SurvivalSettings
from tilewise.correlate.report import page
from tilewise.correlate.report.methods import methods_paragraph
from tilewise.correlate.report.study import ReportSettings, ShownStudy
from tilewise.correlate.report.suspects import list_suspects
from tilewise.correlate.report.trees import ShownTree
from tilewise.io.rounded import PRECISE, write_rows
from tilewise.io.tsv import write_lines
from tilewise.runtime.errors import counted, quoted
from tilewise.runtime.job import run

log = logging.getLogger("tilewise")


def write_report(
    settings: ReportSettings,
    description: Path,
    values: Path,
    groups: Path,
    annotations: list[Path],
    survival: SurvivalSettings,
    methods: Path,
    findings: Path,
    report: Path,
) -> None:
    """The trees' results are in their usual places, beside `values`."""
    study = ShownStudy.read(values, groups, annotations, survival, settings.seed)
    known, tables = study.known, values.with_name("tables")
    for note in known.loose_matches:
        log.info(f"{annotations[0]}: {note}")
    if known.lone_times and not survival.is_off:
        log.warning(
            f"{quoted(known.lone_times[0])} is not analysed, as no column of events goes with it; "
            "set `time` and `event` under `survival`"
        )
    if known.without_row:
        log.warning(f"{annotations[0]} lacks {counted(len(known.without_row), 'sample')}")
    trees = [
        ShownTree.read(values.parent / method / linkage, known.usable, settings.seed)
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
    write_rows(
        tables / "suggestions.tsv",
        ["method", "linkage", "k", "support"],
        ((t.method, t.linkage, nan if t.support == "none" else t.k, t.support) for t in trees),
    )
    write_rows(
        tables / "unmatched.tsv",
        ["id", "only_in"],
        [(name, "matrix") for name in known.without_row]
        + [(name, "annotations") for name in known.without_sample],
    )
    _write_tests(
        tables, "", ["method", "linkage"], {(t.method, t.linkage): t.tested for t in trees}
    )
    _write_tests(tables, "group_", [], {(): study.groups.tested})
    tests = study.prognosis.tests if study.prognosis else {}
    write_rows(
        tables / "survival.tsv", ["k", *LogRank._fields], ((k, *tests[k]) for k in tests), PRECISE
    )
    hazards = study.prognosis.hazards if study.prognosis else []
    write_rows(tables / "hazards.tsv", Hazard._fields, hazards, PRECISE)
    write_lines(findings, page.findings(study, settings, suspects))
    write_lines(methods, [paragraph := methods_paragraph(settings, study)])
    lines = description.read_text("utf-8").splitlines()
    page.write_groups_page(report, settings, lines, study, paragraph, suspects, trees, agreements)


def _write_tests(
    folder: Path, prefix: str, keys: list[str], tested: dict[tuple[str, ...], list[Association]]
) -> None:
    """Write the tests of the groups, or of each tree, which `keys` then tell apart."""
    keys = [*keys, "k", "annotation"]
    keyed = [((*how, t.k, t.annotation.name), t) for how, tests in tested.items() for t in tests]
    write_rows(
        folder / f"{prefix}associations.tsv",
        [*keys, "test", "strength", "p_value", "q_value"],
        ((*key, t.test, t.strength, t.p_value, t.q_value) for key, t in keyed),
    )
    write_rows(
        folder / f"{prefix}cross_tables.tsv",
        [*keys, "row", "group" if prefix else "cluster", "value"],
        (
            (*key, name, cluster, value)
            for key, test in keyed
            for name, row in zip(test.rows, test.table.tolist(), strict=True)
            for cluster, value in enumerate(row, start=1)
        ),
    )


if __name__ == "__main__":
    run(write_report)

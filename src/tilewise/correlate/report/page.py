"""The last step: the page, and those of its tables that join several steps' results."""

import logging
from dataclasses import dataclass
from itertools import combinations
from math import nan
from pathlib import Path

from tilewise.correlate.methods import METHODS
from tilewise.correlate.report import consensus, evidence
from tilewise.correlate.report.columns import MAX_K, write_rows
from tilewise.correlate.report.grouping import Grouping
from tilewise.correlate.report.statistics import adjusted_rand
from tilewise.correlate.report.suspects import find_suspects
from tilewise.correlate.report.traits import Traits, read_traits
from tilewise.errors import counted
from tilewise.report.page import write_page

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReportSettings:
    name: str
    between: str
    transform: str
    methods: list[str]
    linkages: list[str]
    resamples: int
    seed: int


def write_report(
    settings: ReportSettings,
    account: Path,
    values: Path,
    annotations: str,
    tables: Path,
    report: Path,
) -> None:
    """The trees' results are in their usual places, beside `values`."""
    traits = read_traits(values, annotations)
    trees = [
        Grouping.read(values.parent / method / linkage, traits.usable, settings.seed)
        for method in settings.methods
        for linkage in settings.linkages
    ]
    lead = max(trees, key=lambda tree: (evidence.SUPPORT.index(tree.support), not tree.strays))
    suspects = find_suspects(values, settings.methods) if settings.between == "samples" else []
    agreement = {
        (a.name, b.name, k): _agreement(a, b, k)
        for a, b in combinations(trees, 2)
        for k in sorted(a.cuts.keys() & b.cuts.keys())
    }

    tables.mkdir(exist_ok=True)
    write_rows(tables / "suspects.tsv", ["id", "fault", "evidence"], suspects)
    write_rows(
        tables / "agreement.tsv",
        ["tree", "other_tree", "k", "adjusted_rand"],
        ((*key, index) for key, index in agreement.items()),
    )
    _write_tables(tables, trees, traits)

    agreement |= {(b, a, k): index for (a, b, k), index in agreement.items()}
    write_page(
        Path(__file__).with_name("report.html"),
        report,
        job=settings,
        account=account.read_text("utf-8").splitlines(),
        traits=traits,
        has_annotations=bool(annotations),
        suspects=suspects,
        trees=trees,
        lead=lead,
        agreement={
            a.name: [1.0 if a is b else agreement.get((a.name, b.name, lead.k), nan) for b in trees]
            for a in trees
        },
        methods=METHODS,
        consensus=consensus,
        max_k=MAX_K,
        limits=evidence,
    )
    if traits.without_row:
        log.warning(f"warning: {annotations} lacks {counted(len(traits.without_row), 'sample')}")
    log.info(f"wrote {report}")


def _agreement(a: Grouping, b: Grouping, k: int) -> float:
    """Among the leaves of both: methods can leave out different features."""
    if a.ids == b.ids:
        return adjusted_rand(a.cuts[k], b.cuts[k])
    both = set(a.ids) & set(b.ids)
    return adjusted_rand(*(tree.cuts[k][[name in both for name in tree.ids]] for tree in (a, b)))


def _write_tables(folder: Path, trees: list[Grouping], traits: Traits) -> None:
    write_rows(
        folder / "suggestions.tsv",
        ["method", "linkage", "k", "support"],
        ((t.method, t.linkage, nan if t.support == "none" else t.k, t.support) for t in trees),
    )
    write_rows(
        folder / "unmatched.tsv",
        ["id", "only_in"],
        [(name, "matrix") for name in traits.without_row]
        + [(name, "annotations") for name in traits.without_sample],
    )
    keys = ["method", "linkage", "k", "annotation"]
    tested = [
        ((tree.method, tree.linkage, tree.k, found.trait.name), found, q)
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

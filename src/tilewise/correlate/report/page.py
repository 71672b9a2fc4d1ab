"""The page of a job's trees, and its findings in a few lines for the terminal."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import nan
from pathlib import Path

from tilewise.correlate.cluster import consensus, evidence
from tilewise.correlate.measures import MEASURES
from tilewise.correlate.read.annotations import Annotations
from tilewise.correlate.report.grouping import Grouping
from tilewise.correlate.report.suspects import Suspect
from tilewise.correlate.store.cuts import MAX_K
from tilewise.report.numerals import p_value
from tilewise.report.page import write_page
from tilewise.runtime.errors import counted, quoted, some

Agreement = dict[tuple[str, str, int], float]  # By the names of two trees, and k


@dataclass(frozen=True)
class ReportSettings:
    name: str
    between: str
    transform: str
    methods: list[str]
    linkages: list[str]
    resamples: int
    seed: int


def leading(trees: list[Grouping]) -> Grouping:
    """Choose the best supported tree; among equals one without strays, and then the first."""
    return max(trees, key=lambda tree: (evidence.SUPPORT.index(tree.support), not tree.strays))


def write_trees_page(
    path: Path,
    settings: ReportSettings,
    description: list[str],
    annotations: Annotations,
    suspects: list[Suspect],
    trees: list[Grouping],
    agreement: Agreement,
) -> None:
    lead = leading(trees)
    agreement = agreement | {(b, a, k): index for (a, b, k), index in agreement.items()}
    write_page(
        Path(__file__).with_name("report.html"),
        path,
        job=settings,
        description=description,
        annotations=annotations,
        suspects=suspects,
        trees=trees,
        lead=lead,
        agreement={
            a.name: [1.0 if a is b else agreement.get((a.name, b.name, lead.k), nan) for b in trees]
            for a in trees
        },
        methods=MEASURES,
        consensus=consensus,
        max_k=MAX_K,
        limits=evidence,
    )


def findings(lead: Grouping, between: str, suspects: list[Suspect]) -> Iterator[str]:
    """Say in a few lines what the page opens with."""
    sizes = some([f"{size:,}" for size in lead.sizes]) if lead.k else ""
    if not lead.chosen:
        yield "the number of groups cannot be judged"
    elif lead.chosen.only_overlaps:
        yield f"{lead.k} clusters that overlap, of {sizes} {between} ({lead.name})"
    elif lead.support == "none":
        yield f"no evidence of distinct groups: at {lead.k} clusters, {lead.chosen.doubt}"
    else:
        yield f"{lead.k} clusters of {sizes} {between}, with {lead.support} support ({lead.name})"
    if lead.with_study:
        yield f"the clusters {lead.relation_to_study} the study, so they may not be biology"
    related = [
        (found, q) for found, q in lead.tested if q <= 0.05 and not found.annotation.is_study
    ]
    related.sort(key=lambda test: -test[0].strength)
    if named := [f"{quoted(found.annotation.name)} (q {p_value(q)})" for found, q in related]:
        yield f"the clusters follow {some(named, limit=3)}"
    if names := [*dict.fromkeys(quoted(name) for name, *_ in suspects)]:
        yield f"check {counted(len(names), 'sample')}: {some(names, limit=4)}"

"""The page of a job's groups and trees, and its findings in a few lines for the terminal."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import nan
from pathlib import Path

from tilewise.correlate.cluster import evidence, resampling
from tilewise.correlate.groups.evidence import FEWEST, UNSURE
from tilewise.correlate.interpret.associations import Association
from tilewise.correlate.measures import MEASURES
from tilewise.correlate.prepare.preparation import VALUES
from tilewise.correlate.read.annotations import Annotations
from tilewise.correlate.report.groups import ShownGroups
from tilewise.correlate.report.suspects import Suspect
from tilewise.correlate.report.trees import ShownTree
from tilewise.report.numerals import p_value
from tilewise.report.page import write_page
from tilewise.runtime.errors import counted, quoted, some

Agreement = dict[tuple[str, str, int], float]  # By the names of two trees, and k


@dataclass(frozen=True)
class ReportSettings:
    name: str
    between: str
    methods: list[str]
    linkages: list[str]
    resamples: int
    seed: int


def write_groups_page(
    path: Path,
    settings: ReportSettings,
    description: list[str],
    annotations: Annotations,
    suspects: list[Suspect],
    groups: ShownGroups,
    trees: list[ShownTree],
    agreement: Agreement,
) -> None:
    """The tree that best matches the groups leads the others, and of equals the first."""
    lead = max(trees, key=lambda tree: tree.agreement)
    agreement = agreement | {(b, a, k): index for (a, b, k), index in agreement.items()}
    write_page(
        Path(__file__).with_name("report.html"),
        path,
        job=settings,
        description=description,
        preparations=dict.fromkeys(line for line in description if line.startswith(VALUES)),
        annotations=annotations,
        suspects=suspects,
        groups=groups,
        trees=trees,
        lead=lead,
        agreement={
            a.name: [1.0 if a is b else agreement.get((a.name, b.name, lead.k), nan) for b in trees]
            for a in trees
        },
        methods=MEASURES,
        resampling=resampling,
        limits=evidence,
        fewest=FEWEST,
        unsure=UNSURE,
    )


def findings(groups: ShownGroups, between: str, suspects: list[Suspect]) -> Iterator[str]:
    """Say in a few lines what the page opens with."""
    found = groups.found
    if found.k > 1:
        verdicts = {"none": "no evidence"}
        each = [
            f"{group.size:,} ({verdicts.get(group.verdict, group.verdict)})"
            for group in found.chosen
        ]
        yield f"{found.k} groups of {between}: {some(each, limit=8)}"
    elif len(groups.ids) < 2 * FEWEST:
        yield f"too few {between} to judge groups, which takes {2 * FEWEST}"
    else:
        yield "no evidence of groups" if found.splits else "no cut into groups was asked for"
    for confounder in groups.confounders[:3]:
        yield f"the groups {confounder.relation} {confounder.label}, so they may not be biology"
    if related := [_relation(test, found.k) for test in groups.related]:
        subject = "the groups" if found.k > 1 else "even so, cuts"
        yield f"{subject} follow {some(related, limit=3)}"
    if names := [*dict.fromkeys(quoted(name) for name, *_ in suspects)]:
        yield f"check {counted(len(names), 'sample')}: {some(names, limit=4)}"


def _relation(test: Association, k: int) -> str:
    at = "" if test.k == k else f"at k = {test.k}, "
    return f"{quoted(test.annotation.name)} ({at}q {p_value(test.q_value)})"

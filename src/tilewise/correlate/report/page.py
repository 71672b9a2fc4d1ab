"""The page of a job's groups and trees, and its findings in a few lines for the terminal."""

from collections.abc import Iterator
from math import nan
from pathlib import Path

from tilewise.correlate.cluster import evidence, resampling
from tilewise.correlate.groups.evidence import FEWEST, UNSURE
from tilewise.correlate.interpret.associations import Association
from tilewise.correlate.interpret.false_discovery import SIGNIFICANT
from tilewise.correlate.measures import MEASURES
from tilewise.correlate.prepare.preparation import VALUES
from tilewise.correlate.report.colours import COLOURS
from tilewise.correlate.report.study import ReportSettings, ShownStudy
from tilewise.correlate.report.suspects import Suspect
from tilewise.correlate.report.trees import ShownTree
from tilewise.report.numerals import p_value
from tilewise.report.page import write_page
from tilewise.runtime.errors import counted, quoted, some

Agreement = dict[tuple[str, str, int], float]  # By the names of two trees, and k


def write_groups_page(
    path: Path,
    settings: ReportSettings,
    description: list[str],
    study: ShownStudy,
    paragraph: str,
    suspects: list[Suspect],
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
        study=study,
        paragraph=paragraph,
        correction=study.preparation["correction"],
        cohorts=[*map(study.cohort, settings.cohorts)],
        colours=COLOURS,
        annotations=study.known,
        suspects=suspects,
        groups=study.groups,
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


def findings(study: ShownStudy, job: ReportSettings, suspects: list[Suspect]) -> Iterator[str]:
    """Say in a few lines what the page opens with."""
    groups, found, between = study.groups, study.groups.found, job.between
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
    if study.prognosis and found.k > 1 and (test := study.prognosis.tests[found.k]).p_value >= 0:
        verb = "differs" if test.p_value <= SIGNIFICANT else "does not differ significantly"
        yield (
            f"survival {verb} between the groups (log-rank p {p_value(test.p_value)}; "
            f"{counted(test.n, 'patient')}, {counted(test.events, 'event')})"
        )
    elif study.prognosis and found.k > 1:
        yield "survival cannot be compared, as no event falls while two groups are followed"
    for cohort in map(study.cohort, job.cohorts if found.k > 1 else []):
        sizes = some([f"{cohort.groups.count(str(group + 1)):,}" for group in range(found.k)])
        yield f"{cohort.name}: {sizes} in the groups, and {cohort.groups.count('NA'):,} like none"
    if names := [*dict.fromkeys(quoted(name) for name, *_ in suspects)]:
        yield f"check {counted(len(names), 'sample')}: {some(names, limit=4)}"


def _relation(test: Association, k: int) -> str:
    at = "" if test.k == k else f"at k = {test.k}, "
    return f"{quoted(test.annotation.name)} ({at}q {p_value(test.q_value)})"

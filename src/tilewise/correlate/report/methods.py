"""The methods paragraph, which says only what this job did."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

from tilewise import __version__
from tilewise.correlate.groups.candidates import MAX_LANDMARKS
from tilewise.correlate.groups.evidence import FEWEST
from tilewise.correlate.interpret.assignment import FEWEST_FOR_OFFSETS
from tilewise.correlate.interpret.centroids import MARKERS
from tilewise.correlate.interpret.components import MOST_VARIABLE
from tilewise.correlate.interpret.enrichment import MOST_MARKERS
from tilewise.correlate.interpret.prognosis import Prognosis
from tilewise.correlate.measures import MEASURES
from tilewise.correlate.report.study import ReportSettings, ShownStudy
from tilewise.runtime.errors import counted, quoted


def methods_paragraph(job: ReportSettings, study: ShownStudy) -> str:
    libraries = _listed([f"{name} {version(name)}" for name in ("NumPy", "SciPy", "fastcluster")])
    software = (
        f"The analysis was done with tilewise {__version__}, on Python "
        f"{platform.python_version()} with {libraries}."
    )
    sentences = [*study.preparation["methods"], *_of_groups(job, study), *_of_meaning(job, study)]
    return " ".join([*sentences, software])


def _of_groups(job: ReportSettings, study: ShownStudy) -> Iterator[str]:
    found, count = study.groups.found, len(study.groups.ids)
    if ks := sorted(found.splits) if found.evidence else []:
        tried = f"{ks[0]} to {ks[-1]}" if ks[2:] and len(ks) > ks[-1] - ks[0] else _listed(ks)
        yield (
            f"The {job.between} were grouped by a consensus of k-means, spectral and hierarchical "
            f"clusterings on several selections of features, for k = {tried} (seed {job.seed})."
        )
        if count > MAX_LANDMARKS:
            yield (
                f"The consensus was taken of {MAX_LANDMARKS:,} {job.between}, and the others "
                "joined the group with the nearest centre."
            )
        if found.k == 1 and count < 2 * FEWEST:
            yield f"There were too few {job.between} to judge groups."
        elif found.k == 1:
            yield "No k gave groups that were distinct."
        elif len(found.cuts) > 1:
            yield f"The eigengap of the consensus and the groups' separation gave k = {found.k}."
    measures = _listed([MEASURES[method].label for method in job.methods])
    yield f"Hierarchical trees were built from {measures}, with {_listed(job.linkages)} linkage."
    if job.between == "samples":
        yield f"Principal components are of the most variable features, up to {MOST_VARIABLE:,}."


def _of_meaning(job: ReportSettings, study: ShownStudy) -> Iterator[str]:
    if tests := sorted({t.test.partition(",")[0] for t in study.groups.tested if t.p_value >= 0}):
        names = [name if name.startswith("Fisher") else f"the {name}" for name in tests]
        names = [name.replace("'s test", "'s test by simulation") for name in names]
        yield (
            f"Groups were compared with {counted(len(study.groups.telling), 'annotation')} by "
            f"{_listed(names, 'or')}, with Benjamini-Hochberg adjustment over those and all k."
        )
    has_groups = study.groups.found.k > 1
    if has_groups and job.between == "samples":
        trend = ", with a mean-variance trend" * study.preparation["is_of_counts"]
        yield (
            "Each group was compared with all other samples by the moderated t-test, as in "
            f"limma{trend}, and p-values were adjusted by the Benjamini-Hochberg method."
        )
    if has_groups and job.gene_sets:
        yield (
            f"The gene sets of {_listed(job.gene_sets)} were tested for over-representation among "
            f"each group's higher features (q ≤ 0.05, at most the top {MOST_MARKERS}) by the "
            "hypergeometric test, against all features tested."
        )
    if study.prognosis:
        yield from _of_survival(study.prognosis)
    if has_groups and job.cohorts:
        yield (
            f"The samples of {_listed([*map(quoted, job.cohorts)])} were mapped to the quantiles "
            f"of this cohort, freed of each feature's offset in a cohort of {FEWEST_FOR_OFFSETS} "
            "or more, and assigned to the group whose centroid they correlated with best, "
            f"over up to {2 * MARKERS} markers of each group; those that resembled no group were "
            "left unassigned."
        )


def _of_survival(prognosis: Prognosis) -> Iterator[str]:
    outcomes = prognosis.outcomes
    is_tested = any(test.p_value >= 0 for test in prognosis.tests.values())
    names = ", ".join(map(quoted, [*outcomes.time_names, outcomes.event_name]))
    yield (
        f"Survival ({names}) of {counted(len(outcomes.times), 'patient')}, with "
        f"{counted(int(outcomes.events.sum()), 'event')} and one sample each, was estimated by the "
        f"Kaplan-Meier method{' and compared by the log-rank test' * is_tested}."
    )
    if prognosis.hazards:
        adjusted = _listed([quoted(covariate.name) for covariate in outcomes.adjust])
        yield (
            "Hazard ratios are from Cox's proportional hazards model with Efron's method for ties"
            + (adjusted and f", adjusted for {adjusted} (n = {prognosis.modelled:,})")
            + "."
        )


def _listed(items: list[str] | list[int], last: str = "and") -> str:
    *others, final = [*map(str, items)] or [""]
    return f"{', '.join(others)} {last} {final}" if others else final

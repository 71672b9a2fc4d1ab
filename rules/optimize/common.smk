# Paths, settings and inputs for the rules of `optimize`.

from dataclasses import asdict, fields

from tilewise.optimize.checks import check_job, files_of
from tilewise.optimize.settings import Engine, Plan

OPTIMIZE = JOBS.get("optimize", {})
PROBLEMS = frozen(
    "PROBLEMS",
    lambda: {
        name: or_exit(check_job, job, CORRELATE, f"{SOURCE}, at optimize.{name}")
        for name, job in OPTIMIZE.items()
    },
)
PROBLEM_FILES = frozen("PROBLEM_FILES", lambda: {n: files_of(p) for n, p in PROBLEMS.items()})
# Taken out of the jobs, so that no result and no record depends on them.
ENGINES = {name: Engine(**job.pop("evaluator")) for name, job in OPTIMIZE.items()}
SEARCH = Path("results/optimize/{name}")
OPTIMIZE_LOGS = Path("logs/optimize/{name}")
CHECKPOINTS = Path("results/checkpoints")


wildcard_constraints:
    seed=r"0|[1-9]\d*",


def optimize_results(name):
    return expand([*rules.merge_seeds.output, *rules.report_search.output], name=name)


def optimize_files(name):
    problem = PROBLEMS[name]
    return CORRELATE[problem.source]["input"] if problem.kind == "panel" else PROBLEM_FILES[name]


SECTIONS["optimize"] = Section(optimize_results, optimize_files)


def optimize_job(wildcards):
    return named(OPTIMIZE, wildcards.name, "job")


def problem_of(wildcards):
    return named(PROBLEMS, wildcards.name, "job")


def problem_settings(wildcards):
    return json.dumps(optimize_job(wildcards)["problem"])


def plan_settings(wildcards):
    return json.dumps({key.name: optimize_job(wildcards)[key.name] for key in fields(Plan)})


def engine_settings(wildcards, input):
    """A param that takes `input`, and so is not recorded."""
    return json.dumps(asdict(ENGINES[wildcards.name]))


def cohort_folder(wildcards):
    problem = problem_of(wildcards)
    names = [problem.source] if problem.kind == "panel" else []
    return expand(rules.prepare_panel.output.folder, name=names)


def problem_inputs(wildcards):
    return cohort_folder(wildcards) or optimize_files(wildcards.name)


def panel_origin(wildcards):
    return f"{blocks_origin(wildcards)} {fingerprint.of_source('optimize')}"


def problem_origin(wildcards):
    problem = problem_of(wildcards)
    parts = [stamps(optimize_files(wildcards.name)), problem_settings(wildcards)]
    if problem.kind == "panel":
        parts.append(blocks_origin(Wildcards(fromdict={"name": problem.source})))
    return fingerprint.of_text(" ".join([*parts, fingerprint.of_source("optimize")]))


def search_origin(wildcards):
    return fingerprint.of_text(f"{problem_origin(wildcards)} {plan_settings(wildcards)}")


def front_origin(wildcards):
    return f"{search_origin(wildcards)} {optimize_job(wildcards)['seeds']}"


def reference_point(wildcards):
    return json.dumps(optimize_job(wildcards)["reference_point"])


def each_seed(pattern):
    return lambda wildcards: expand(pattern, seed=optimize_job(wildcards)["seeds"], **wildcards)

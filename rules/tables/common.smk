# Paths, plans and inputs for the rules of `tables`.

import yaml

from tilewise import user_code
from tilewise.tables.plan import make_plan
from tilewise.text.parts import count_parts

TABLES_CACHE = Path("results/cache/tables/{name}")
TABLES_LOGS = Path("logs/tables/{name}")
# Named by the file and how it is read, not by a job, so that jobs share it
SOURCE_CACHE = Path("results/cache/table-blocks/{source}")
SOURCE_LOGS = Path("logs/table-blocks/{source}")

TABLE_THREADS = 4  # Each holds a block or two, and a job stays within 1 GB.
QUICK_BYTES = 10_000_000  # A smaller file is read as soon as its head would be.


def make_plans(jobs):
    if not jobs:
        return {}
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    kinds = yaml.load((ROOT / "config/config.schema.yaml").read_bytes(), loader)["$defs"]["steps"]
    return {name: or_exit(make_plan, name, job, kinds, SOURCE) for name, job in jobs.items()}


PLANS = frozen("PLANS", lambda: make_plans(JOBS.get("tables")))
TABLE_SOURCES = {key: source for plan in PLANS.values() for key, source in plan.sources().items()}


wildcard_constraints:
    source="[0-9a-f]{16}",


def tables_results(name):
    return expand([rules.run_steps.output.result, rules.report_table.output.page], name=name)


def tables_files(name):
    plan = PLANS[name]
    watched = [path for function in plan.functions() for path in user_code.watched_files(function)]
    return [*(source.path for source in plan.sources().values()), *watched]


SECTIONS["tables"] = Section(tables_results, tables_files)


def table_plan(wildcards):
    return named(PLANS, wildcards.name, "job")


def plan_json(wildcards):
    return table_plan(wildcards).as_json()


def plan_origin(wildcards):
    plan, files = plan_json(wildcards), stamps(tables_files(wildcards.name))
    return fingerprint.of_text(f"{plan} {files} {fingerprint.of_source('tables')}")


def table_source(wildcards):
    return named(TABLE_SOURCES, wildcards.source, "input")


def source_origin(wildcards):
    return f"{stamp(table_source(wildcards).path)} {fingerprint.of_source('tables')}"


def plans_to_check(wildcards, input):
    """It takes `input` so as not to be recorded: a new job must not have the file read again."""
    plans = [plan for plan in PLANS.values() if wildcards.source in plan.sources()]
    is_quick = os.path.getsize(table_source(wildcards).path) < QUICK_BYTES
    return [] if is_quick else [plan.as_json() for plan in plans]


def reading_parts(wildcards):
    """Only plain text can be entered midway."""
    source = table_source(wildcards)
    return count_parts(source.count_parts(), source.path)


def parts_read(wildcards):
    parts = reading_parts(wildcards)
    return expand(rules.read_part.output.folder, part=range(parts * (parts > 1)), **wildcards)


def blocks_of_sources(wildcards):
    return expand(rules.read_table.output.folder, source=table_plan(wildcards).sources())


def prepared_table(wildcards):
    names = [wildcards.name] if table_plan(wildcards).needs_preparing() else []
    return expand(rules.prepare_table.output.folder, name=names)


def partial_results(wildcards):
    plan = table_plan(wildcards)
    parts = 0 if plan.spreading_step() is None else plan.source.count_parts()
    return expand(rules.map_part.output.folder, part=range(parts), name=wildcards.name)


def text_bytes(wildcards):
    """Roughly, for a compressed file."""
    has_plan = "name" in wildcards.keys()
    sources = table_plan(wildcards).sources().values() if has_plan else [table_source(wildcards)]
    return sum(os.path.getsize(s.path) * (1 if count_parts(2, s.path) > 1 else 5) for s in sources)


def table_threads(share):
    return lambda wildcards: min(threads_for(text_bytes(wildcards) / 10, share), TABLE_THREADS)


def table_needs(seconds_per_gb, most=700e6, share=1):
    def memory(wildcards, input):
        is_light = "name" in wildcards.keys() and table_plan(wildcards).is_light()
        limit = 120e6 * table_threads(share)(wildcards) if is_light else most
        return min(50e6 + 8 * text_bytes(wildcards), limit)

    return needs(memory, lambda wildcards, input: seconds_per_gb * text_bytes(wildcards) / 1e9)

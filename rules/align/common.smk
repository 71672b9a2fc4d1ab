# Paths, settings and inputs for the rules of `align`.

from dataclasses import asdict, fields

from tilewise.align.batch import MatcherSettings, list_pairs, ontology_key
from tilewise.commands import files_in_command

ALIGN = JOBS.get("align", {})
PAIRS = frozen(
    "PAIRS",
    lambda: {
        name: or_exit(list_pairs, ALIGN[name], f"{SOURCE}, at align.{name}") for name in ALIGN
    },
)
ALIGN_CACHE = Path("results/cache/align/{name}")
ALIGN_LOGS = Path("logs/align/{name}")
PAIR = Path("results/align/{name}/{pair}")

# The entities of both sides that `parts: auto` gives one job
BUILTIN_PART_SIZE, EXTERNAL_PART_SIZE = 100_000, 20_000
FEWEST_BYTES_PER_ENTITY = 10  # Even compressed


wildcard_constraints:
    pair="[^/]+",
    ontology="[^/]+",
    part=r"\d+|whole",


def align_results(name):
    files = [*rules.summarise_batch.output]
    files += [rules.merge_parts.output[kind] for kind in ["rdf", "sssom", "removed"]]
    return expand(files, name=name, pair=PAIRS[name])


def align_files(name):
    job, references = ALIGN[name], [pair.reference for pair in PAIRS[name].values()]
    others = [job["pairs"], job["jar"], *job["imports"].values(), *files_in_command(job["matcher"])]
    return [*ontology_files(name).values(), *references, *others]


SECTIONS["align"] = Section(align_results, align_files)


def align_job(wildcards):
    return named(ALIGN, wildcards.name, "job")


def pair(wildcards):
    return named(named(PAIRS, wildcards.name, "job"), wildcards.pair, "pair")


@cache
def ontology_files(name):
    paths = [path for pair in PAIRS[name].values() for path in [pair.source, pair.target]]
    return {ontology_key(path): path for path in paths + ALIGN[name]["background"]}


def ontology_inputs(wildcards):
    imports = [*align_job(wildcards)["imports"].values()]
    return {"file": ontology_files(wildcards.name)[wildcards.ontology], "imports": imports}


def loaded(wildcards, path):
    return rules.load_ontology.output.loaded.format(
        name=wildcards.name, ontology=ontology_key(path)
    )


def loaded_pair(wildcards):
    return {
        side: loaded(wildcards, getattr(pair(wildcards), side)) for side in ["source", "target"]
    }


def loaded_background(wildcards):
    return [loaded(wildcards, path) for path in align_job(wildcards)["background"]]


def matcher_settings(wildcards):
    job = align_job(wildcards)
    return json.dumps({field.name: job[field.name] for field in fields(MatcherSettings)})


def files_origin(wildcards, paths):
    """What a result depends on, as one param: these files, the imports and the code."""
    imports = align_job(wildcards)["imports"]
    return json.dumps(
        [stamps([*paths, *imports.values()]), imports, fingerprint.of_source("align")]
    )


def ontology_origin(wildcards):
    return files_origin(wildcards, [ontology_inputs(wildcards)["file"]])


def parts_origin(wildcards, pair_at_hand=None):
    job, files = align_job(wildcards), pair_at_hand or pair(wildcards)
    origin = files_origin(wildcards, [files.source, files.target, *job["background"]])
    return f"{origin} {job['parts']} {part_size(wildcards)}"


def matcher_origin(wildcards):
    job = align_job(wildcards)
    programs = files_origin(wildcards, [job["jar"], *files_in_command(job["matcher"])])
    return json.dumps([job["matcher"], job["subsumptions"], programs])


def pair_origin(wildcards):
    return parts_origin(wildcards) + matcher_origin(wildcards)


def batch_origin(wildcards):
    pairs = named(PAIRS, wildcards.name, "job").values()
    origins = [(pair, parts_origin(wildcards, pair)) for pair in pairs]
    references = files_origin(wildcards, [pair.reference for pair in pairs])
    return fingerprint.of_text(f"{origins} {references} {matcher_origin(wildcards)}")


def part_size(wildcards):
    is_builtin = align_job(wildcards)["matcher"] == "builtin"
    return BUILTIN_PART_SIZE if is_builtin else EXTERNAL_PART_SIZE


def surely_whole(wildcards):
    """Small files need no job to find out that they stay whole."""
    job, files = align_job(wildcards), pair(wildcards)
    if job["parts"] != "auto":
        return job["parts"] == 1
    size = sum(map(os.path.getsize, [files.source, files.target, *job["imports"].values()]))
    return size < FEWEST_BYTES_PER_ENTITY * part_size(wildcards)


def part_inputs(wildcards):
    if wildcards.part == "whole":
        return loaded_pair(wildcards)
    folder = checkpoints.partition_pair.get(**wildcards).output.folder
    return {side: f"{folder}/{wildcards.part}.{side}.parquet" for side in ["source", "target"]}


def part_mappings(wildcards, input=None):
    parts = []
    if not surely_whole(wildcards):
        folder = Path(rules.partition_pair.output.folder.format(**wildcards))
        parts = range(len(list(folder.glob("*.source.parquet"))))
    return expand(rules.match_part.output.mappings, part=parts or "whole", **wildcards)


def mappings_once_partitioned(wildcards):
    return [checkpoints.partition_pair.get(**wildcards).output.folder, *part_mappings(wildcards)]


def matched(wildcards):
    if surely_whole(wildcards):
        return part_mappings(wildcards)
    return rules.gather_parts.output.done.format(**wildcards)


def outcomes(wildcards):
    pairs = named(PAIRS, wildcards.name, "job")
    return expand(rules.merge_parts.output.outcome, name=wildcards.name, pair=pairs)

# The memory and time of the rules of `align`, and their groups on a cluster.

SMALL_BYTES = 20_000_000  # An ontology of this size is loaded or matched in seconds.


def load_memory(wildcards, input):
    is_compressed = input.file.endswith((".gz", ".bz2", ".xz", ".zst"))
    return (150 if is_compressed else 15) * input.size


def matcher_memory(wildcards, input):
    job = align_job(wildcards)
    return 60 * input.size + (0 if job["matcher"] == "builtin" else 1e6 * job["matcher_memory"])


def matcher_seconds(wildcards, input):
    """An external matcher's limit is certain, and needs none of the margin."""
    job = align_job(wildcards)
    if job["matcher"] == "builtin":
        return 5e-6 * input.size
    return job["timeout"] * (1 + job["retries"]) / TIME_MARGIN


def are_small(*paths):
    return sum(map(os.path.getsize, paths)) < SMALL_BYTES


def loading_group(wildcards):
    if are_small(ontology_inputs(wildcards)["file"]):
        return group_of("small_jobs", wildcards.name, "load")


def matching_group(wildcards):
    """A pair that the config cuts into parts is meant to be spread."""
    job, files = align_job(wildcards), pair(wildcards)
    if job["matcher"] == "builtin" and surely_whole(wildcards):
        if are_small(files.source, files.target):
            return group_of("small_jobs", wildcards.name, "match")

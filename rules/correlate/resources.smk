# The threads, memory and time of the rules of `correlate`, and their groups on a cluster.


def by_layout(estimate):
    """Not through the checkpoint, which a resource cannot wait for. Snakemake asks again later."""

    def amount(wildcards, input):
        shape = written_layout(wildcards)
        return estimate(shape) if shape else 0

    return amount


def parse_memory(wildcards, input):
    """Only a workbook is read whole."""
    books = [path for path in input if path.lower().endswith((".xlsx", ".xlsm", ".xls"))]
    return 1e8 + 40 * sum(map(os.path.getsize, books))


def split_memory(wildcards, input):
    """Unless the pieces are the blocks, each block is put together in memory."""
    job = correlate_job(wildcards)
    is_copied = job["top_variable"] or job["transform"] == "log_cpm" or len(job["input"]) > 1
    is_copied = is_copied or not SplitSettings.of_job(job).vectors_in_columns
    size = sum(map(os.path.getsize, job["input"]))
    block = min(6e8, 20 * size) if job["blocks"] == "auto" else 4 * size / job["blocks"]
    return bool(is_copied) * block + (0 if input.parts else parse_memory(wildcards, input))


def split_threads(wildcards):
    return 1 if parsed_parts(wildcards) else threads_for(8e6)


def rank_threads(wildcards):
    shape = layout(wildcards)
    return threads_for(shape.width * shape.length, 1 / shape.blocks)


def tile_threads(wildcards):
    """Kendall keeps any number of threads busy. The other tiles spend part of their time reading,
    so they do better side by side."""
    shape, share = layout(wildcards), 1
    if METHODS[wildcards.method].by_matrix_product:
        share = shape.share_of_work(*block_numbers(wildcards))
    return threads_for(shape.width**2 * shape.length / 100, share)


def sift_threads(wildcards):
    shape = layout(wildcards)
    return threads_for(shape.width**2 * shape.length / 100)


def tile_memory(shape):
    """With missing values, ranks are held whole and each pair has sums of its own."""
    return 0.4 * shape.block_bytes + 16 * shape.tile_bytes


def tile_seconds(wildcards, input):
    per_product = 2e-9 if METHODS[wildcards.method].on_ranks else 3e-10
    return by_layout(lambda shape: per_product * shape.width**2 * shape.length)(wildcards, input)


def tile_row(wildcards):
    row = layout(wildcards).row_of(*block_numbers(wildcards))
    return group_of("tile_rows", wildcards.name, wildcards.method, row)


def merge_memory(shape):
    return 3 * shape.band_bytes


def band_memory(wildcards, input):
    """To read the matrix a band at a time, with the index of its columns."""
    return min(input.size, 2.5e8) + 0.1 * input.size


def reading_seconds(shape):
    return 2e-8 * shape.vectors * shape.length


def consensus_seconds(wildcards, input):
    return 5e-9 * input.size + 0.2 * correlate_job(wildcards)["resamples"]

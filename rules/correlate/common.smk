# Paths, settings, threads and memory for the rules of `correlate`.

import re
import textwrap
from dataclasses import asdict

from tilewise.correlate.layout import Layout
from tilewise.correlate.methods import LINKAGES, METHODS
from tilewise.correlate.settings import SplitSettings, min_overlap

CORRELATE = JOBS.get("correlate", {})
CORRELATE_CACHE = Path("results/cache/correlate/{name}")
CORRELATE_LOGS = Path("logs/correlate/{name}")
TREE = Path("results/correlate/{name}/{method}/{linkage}")
MAX_THREADS = 16


wildcard_constraints:
    method="|".join(METHODS),
    linkage="|".join(map(re.escape, LINKAGES)),
    block=r"\d+",
    left=r"\d+",
    right=r"\d+",


def correlate_results():
    files = [
        rules.split_matrix.output.account,
        rules.merge_tiles.output.matrix,
        *rules.build_tree.output,
    ]
    files += [rules.cut_tree.output.clusters, rules.draw_heatmap.output.heatmap]
    files += [rules.write_report.output.report]
    return [
        expand(files, name=name, method=job["methods"], linkage=job["linkages"])
        for name, job in CORRELATE.items()
    ]


def correlate_job(wildcards):
    return named(CORRELATE, wildcards.name, "job")


def setting(key):
    return lambda wildcards: correlate_job(wildcards)[key]


def split_settings(wildcards):
    return json.dumps(asdict(SplitSettings.of_job(correlate_job(wildcards))))


def blocks_origin(wildcards):
    """All that the blocks depend on, as one param."""
    path = correlate_job(wildcards)["input"]
    stamps = path, fingerprint.of_file(path), fingerprint.of_source("correlate")
    return " ".join([*stamps, split_settings(wildcards)])


def matrix_origin(wildcards):
    """Every later rule has this param, so it reruns even if the steps between failed or are gone."""
    return f"{blocks_origin(wildcards)} {min_overlap(correlate_job(wildcards))}"


def blocks_folder(wildcards):
    return checkpoints.split_matrix.get(name=wildcards.name).output.blocks


def layout(wildcards):
    return Layout.read(blocks_folder(wildcards))


def block_file(wildcards):
    return f"{blocks_folder(wildcards)}/{wildcards.block}.parquet"


def tile_blocks(wildcards):
    block = f"{blocks_folder(wildcards)}/{{block}}.parquet"
    if METHODS[wildcards.method].on_ranks:
        block = rules.rank_block.output.ranks
    return {
        side: block.format(name=wildcards.name, block=wildcards[side]) for side in ["left", "right"]
    }


def tile_files(wildcards):
    return [
        rules.compute_tile.output.tile.format(left=left, right=right, **wildcards)
        for left, right in layout(wildcards).tiles
    ]


def threads_for(work, share):
    """A job's share of the cores, or fewer if there is little to do."""
    return max(1, min(int(share * workflow.cores), int(work / 1e6), MAX_THREADS))


def rank_threads(wildcards):
    shape = layout(wildcards)
    return threads_for(shape.width * shape.length, 1 / shape.blocks)


def tile_threads(wildcards):
    """Kendall keeps any number of threads busy. The other tiles spend part of their time reading,
    so they do better side by side."""
    shape, share = layout(wildcards), 1
    if METHODS[wildcards.method].by_matrix_product:
        share = shape.share_of_work(wildcards.left, wildcards.right)
    return threads_for(shape.width**2 * shape.length / 100, share)


def memory(data_bytes):
    """Not through the checkpoint, which a resource cannot wait for. Snakemake asks again later."""

    def request(wildcards, attempt):
        folder = Path(rules.split_matrix.output.blocks.format(name=wildcards.name))
        known = (folder / "layout.json").exists()
        return megabytes(data_bytes(Layout.read(folder)) if known else 0, attempt)

    return request


def repeat_accounts(since):
    """Say how each input was read, where no job of this run has said so on this terminal."""
    for name in CORRELATE:
        path = Path(rules.split_matrix.output.account.format(name=name))
        if path.exists() and (path.stat().st_mtime < since or not workflow.local_exec):
            lines = path.read_text("utf-8").splitlines()
            logger.info("\n  ".join(textwrap.shorten(line, 400) for line in lines))

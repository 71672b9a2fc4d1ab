# Paths, settings and inputs for the rules of `correlate`.

import re
import textwrap
from dataclasses import asdict

from tilewise.correlate.layout import BLOCK_NAME, Layout
from tilewise.correlate.limits import tree_memory, why_no_tree
from tilewise.correlate.methods import LINKAGES, METHODS
from tilewise.correlate.settings import SplitSettings, min_overlap
from tilewise.text.parts import count_parts

CORRELATE = JOBS.get("correlate", {})
CORRELATE_CACHE = Path("results/cache/correlate/{name}")
CORRELATE_LOGS = Path("logs/correlate/{name}")
TREE = Path("results/correlate/{name}/{method}/{linkage}")
NETWORK_NAMES = "|".join(re.escape(name) for name in CORRELATE if CORRELATE[name]["network"])


wildcard_constraints:
    method="|".join(METHODS),
    linkage="|".join(map(re.escape, LINKAGES)),
    block=BLOCK_NAME,
    left=BLOCK_NAME,
    right=BLOCK_NAME,
    study="[0-9a-f]+",
    piece=r"\d+",


def correlate_results(name):
    job = CORRELATE[name]
    files = [rules.merge_edges.output.table, rules.report_network.output.page]
    if not job["network"]:
        files = [rules.merge_tiles.output.matrix, *rules.build_tree.output, *rules.cut_tree.output]
        files += [*rules.draw_heatmap.output, rules.write_report.output.report]
    files += [rules.split_matrix.output.account]
    return expand(files, name=name, method=job["methods"], linkage=job["linkages"])


def correlate_files(name):
    return [*CORRELATE[name]["input"], CORRELATE[name]["annotations"]]


SECTIONS["correlate"] = Section(correlate_results, correlate_files)


def correlate_job(wildcards):
    return named(CORRELATE, wildcards.name, "job")


def setting(key):
    return lambda wildcards: correlate_job(wildcards)[key]


def split_settings(wildcards):
    return json.dumps(asdict(SplitSettings.of_job(correlate_job(wildcards))))


def studies(wildcards):
    """Each input, under a name for its folder in the cache."""
    return {fingerprint.of_text(path): path for path in correlate_job(wildcards)["input"]}


def study_file(wildcards):
    return studies(wildcards)[wildcards.study]


def study_parts(wildcards, path=None):
    return count_parts(correlate_job(wildcards)["parts"], path or study_file(wildcards))


def parsed_parts(wildcards):
    """None where there would be only one, as the job that makes the blocks then reads it too."""
    parts = [
        rules.parse_part.output.folder.format(name=wildcards.name, study=study, piece=piece)
        for study, path in studies(wildcards).items()
        for piece in range(study_parts(wildcards, path))
    ]
    return parts if len(parts) > 1 else []


def files_and_settings(wildcards, paths):
    return " ".join([stamps(paths), fingerprint.of_source("correlate"), split_settings(wildcards)])


def blocks_origin(wildcards):
    """All that the blocks depend on, as one param."""
    return files_and_settings(wildcards, correlate_job(wildcards)["input"])


def matrix_origin(wildcards):
    """Every later rule has this param, so it reruns even if the steps between failed or are gone."""
    job = correlate_job(wildcards)
    return f"{blocks_origin(wildcards)} {min_overlap(job)} {job['precision']}"


def blocks_folder(wildcards):
    return checkpoints.split_matrix.get(name=wildcards.name).output.blocks


def layout(wildcards):
    blocks_folder(wildcards)
    return written_layout(wildcards)


def written_layout(wildcards):
    folder = Path(rules.split_matrix.output.blocks.format(name=wildcards.name))
    file = folder / "layout.json"
    return read_layout(folder, fingerprint.of_file(file)) if file.exists() else None


@cache
def read_layout(folder, stamp):
    return Layout.read(folder)


def block_numbers(wildcards):
    return [layout(wildcards).names.index(wildcards[side]) for side in ["left", "right"]]


def block_files(wildcards, block):
    shape = layout(wildcards)
    return shape.paths(blocks_folder(wildcards), shape.names.index(block))


def ranks_file(wildcards, block):
    return rules.rank_block.output.ranks.format(name=wildcards.name, block=block)


def tile_inputs(wildcards):
    """A block's name says all about it, so the time of its files does not count."""
    if METHODS[wildcards.method].on_ranks:
        return [ranks_file(wildcards, block) for block in (wildcards.left, wildcards.right)]
    return ancient(blocks_folder(wildcards))


def tile_side(side):
    """A param that takes `input`, and so is not recorded: a block's files may move."""

    def files(wildcards, input):
        find = ranks_file if METHODS[wildcards.method].on_ranks else block_files
        return find(wildcards, wildcards[side])

    return files


def each_tile(pattern, wildcards):
    shape = layout(wildcards)
    return [
        pattern.format(left=shape.names[left], right=shape.names[right], **wildcards)
        for left, right in shape.tiles
    ]


def tile_files(wildcards):
    """No tile runs for a tree that will not fit."""
    trees = [job for job in workflow.dag.jobs if job.rule is rules.build_tree.rule]
    wants_tree = any(job.wildcards.name == wildcards.name for job in trees)
    if wants_tree and tree_memory(layout(wildcards).vectors) > memory_for_data():
        return rules.refuse_tree.output.never.format(name=wildcards.name)
    return each_tile(rules.compute_tile.output.tile, wildcards)


def selection(wildcards):
    return json.dumps(correlate_job(wildcards)["network"])


def sifted_tiles(wildcards):
    job, place = correlate_job(wildcards), f"{SOURCE}, at correlate.{wildcards.name}"
    if not job["network"] or METHODS[wildcards.method].is_distance:
        sys.exit(f"{PREFIX}{place}: edges need `network` and a correlation; add or choose one")
    return [path for files in rules.sift_tile.output for path in each_tile(files, wildcards)]


def network_summaries(wildcards):
    methods = correlate_job(wildcards)["methods"]
    return expand(rules.merge_edges.output.summary, name=wildcards.name, method=methods)


def tree_refusal(wildcards):
    place, between = f"{SOURCE}, at correlate.{wildcards.name}", correlate_job(wildcards)["between"]
    return PREFIX + why_no_tree(place, layout(wildcards).vectors, between, memory_for_data())


def repeat_accounts(since):
    """Say how each input was read, where no job of this run has said so on this terminal."""
    for name in CORRELATE:
        path = Path(rules.split_matrix.output.account.format(name=name))
        if path.exists() and (path.stat().st_mtime < since or not workflow.local_exec):
            lines = path.read_text("utf-8").splitlines()
            logger.info("\n  ".join(textwrap.shorten(line, 400) for line in lines))

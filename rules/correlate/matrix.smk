# In: an expression matrix. Out: `matrix.parquet` for each method.
#
# Blocks, ranks and tiles are kept in the cache, so that a new method costs only its own work.


rule parse_part:
    input:
        matrix=study_file,
        records=RECORDS,
    output:
        folder=directory(CORRELATE_CACHE / "parts/{study}/{piece}"),
    log:
        CORRELATE_LOGS / "parse/{study}-{piece}.log",
    conda:
        "../../envs/tilewise.yaml"
    threads: lambda wildcards: threads_for(1e9, 1 / len(parsed_parts(wildcards)))
    resources:
        **needs(parse_memory, per_input_byte(3e-8)),
    params:
        launch=launcher,
        origin=lambda wildcards: files_and_settings(wildcards, [study_file(wildcards)]),
        settings=split_settings,
        parts=lambda wildcards: study_parts(wildcards),
        studies=lambda wildcards, input: len(studies(wildcards)),
    message:
        "{wildcards.name}: reading {input.matrix}, part {wildcards.piece}"
    shell:
        "{params.launch:q} parse_part --matrix={input.matrix:q} --settings {params.settings:q}"
        " --studies {params.studies} --part {wildcards.piece} --parts {params.parts}"
        " --folder {output.folder:q} --threads {threads} --log {log:q}"


checkpoint split_matrix:
    input:
        matrices=setting("input"),
        parts=parsed_parts,
        records=RECORDS,
    output:
        blocks=directory(CORRELATE_CACHE / "blocks"),
        account="results/correlate/{name}/input.txt",
    log:
        CORRELATE_LOGS / "split.log",
    conda:
        "../../envs/tilewise.yaml"
    threads: split_threads
    resources:
        **needs(split_memory, per_input_byte(3e-8)),
    params:
        launch=launcher,
        origin=blocks_origin,
        settings=split_settings,
        matrices=lambda wildcards, input: as_arguments(input.matrices),
    message:
        "{wildcards.name}: splitting {input.matrices} into blocks"
    shell:
        "{params.launch:q} split_matrix --matrices {params.matrices:q} --parts {input.parts:q}"
        " --settings {params.settings:q}"
        " --blocks {output.blocks:q} --account {output.account:q} --threads {threads} --log {log:q}"


rule rank_block:
    input:
        blocks=ancient(blocks_folder),
        records=RECORDS,
    output:
        ranks=CORRELATE_CACHE / "ranks/{block}.parquet",
    log:
        CORRELATE_LOGS / "ranks/{block}.log",
    conda:
        "../../envs/tilewise.yaml"
    threads: rank_threads
    resources:
        **needs(by_layout(lambda shape: shape.block_bytes), seconds=20),
    params:
        launch=launcher,
        block=lambda wildcards, input: block_files(wildcards, wildcards.block),
    message:
        "{wildcards.name}: ranking block {wildcards.block}"
    shell:
        "{params.launch:q} rank_block --block {params.block:q} --ranks {output.ranks:q}"
        " --threads {threads} --log {log:q}"


rule compute_tile:
    input:
        blocks=tile_inputs,
        records=RECORDS,
    output:
        tile=CORRELATE_CACHE / "tiles/{method}/{left}-{right}.parquet",
    log:
        CORRELATE_LOGS / "{method}/tile-{left}-{right}.log",
    # Tiles on the diagonal are half the work, so they fill the gaps at the end.
    priority: lambda wildcards: int(wildcards.left != wildcards.right)
    group:
        tile_row
    conda:
        "../../envs/tilewise.yaml"
    threads: tile_threads
    resources:
        **needs(by_layout(tile_memory), tile_seconds),
    params:
        launch=launcher,
        left=tile_side("left"),
        right=tile_side("right"),
        precision=setting("precision"),
        min_overlap=lambda wildcards: min_overlap(correlate_job(wildcards)),
    message:
        "{wildcards.name}: {wildcards.method}, tile {wildcards.left}-{wildcards.right}"
    shell:
        "{params.launch:q} compute_tile --left {params.left:q} --right {params.right:q}"
        " --method {wildcards.method} --min-overlap {params.min_overlap}"
        " --precision {params.precision} --tile {output.tile:q} --threads {threads} --log {log:q}"


rule refuse_tree:
    output:
        never=CORRELATE_CACHE / "refused",
    log:
        CORRELATE_LOGS / "refusal.log",
    localrule: True
    conda:
        "../../envs/tilewise.yaml"
    threads: 1
    resources:
        **needs(libraries_mb=10),
    params:
        line=tree_refusal,
        status=EXPLAINED,
    shell:
        "printf '%s\\n' {params.line:q} | tee {log:q} >&2; exit {params.status}"


# Snakemake does not ask whether a job that waits for a checkpoint is out of date. This rule does the
# waiting, so that the matrix is checked even when the blocks are gone.
rule gather_tiles:
    input:
        tile_files,
    output:
        done=temp(touch(CORRELATE_CACHE / "tiles/{method}/done")),
    localrule: True


rule merge_tiles:
    input:
        done=rules.gather_tiles.output.done,
        records=RECORDS,
    output:
        matrix="results/correlate/{name}/{method}/matrix.parquet",
    log:
        CORRELATE_LOGS / "{method}/merge.log",
    conda:
        "../../envs/tilewise.yaml"
    threads: 1
    resources:
        **needs(by_layout(merge_memory), by_layout(lambda shape: 4e-8 * shape.vectors**2)),
    params:
        launch=launcher,
        origin=matrix_origin,
        blocks=lambda wildcards, input: Path(input.done).parents[2] / "blocks",
        tiles=subpath(input.done, parent=True),
    message:
        "{wildcards.name}: {wildcards.method}, merging the tiles"
    shell:
        "{params.launch:q} merge_tiles --blocks {params.blocks:q} --tiles {params.tiles:q}"
        " --matrix {output.matrix:q} --log {log:q}"

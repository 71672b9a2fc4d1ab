# In: an expression matrix. Out: `matrix.parquet` for each method.
#
# Blocks, ranks and tiles are kept in the cache, so that a new method costs only its own work.


checkpoint split_matrix:
    input:
        matrix=setting("input"),
        records=RECORDS,
    output:
        blocks=directory(CORRELATE_CACHE / "blocks"),
        account="results/correlate/{name}/input.txt",
    log:
        CORRELATE_LOGS / "split.log",
    conda:
        "../../envs/tilewise.yaml"
    threads: 8
    resources:
        mem_mb=lambda wildcards, attempt: megabytes(6e8, attempt),
    params:
        launch=launcher,
        origin=blocks_origin,
        settings=split_settings,
    message:
        "{wildcards.name}: splitting {input.matrix} into blocks"
    shell:
        "{params.launch:q} split_matrix --matrix={input.matrix:q} --settings {params.settings:q}"
        " --blocks {output.blocks:q} --account {output.account:q} --threads {threads} --log {log:q}"


rule rank_block:
    input:
        block=block_file,
    output:
        ranks=CORRELATE_CACHE / "ranks/{block}.parquet",
    log:
        CORRELATE_LOGS / "ranks/{block}.log",
    conda:
        "../../envs/tilewise.yaml"
    threads: rank_threads
    resources:
        mem_mb=memory(lambda layout: layout.block_bytes),
    params:
        launch=launcher,
        origin=blocks_origin,
    message:
        "{wildcards.name}: ranking block {wildcards.block}"
    shell:
        "{params.launch:q} rank_block --block {input.block:q} --ranks {output.ranks:q}"
        " --threads {threads} --log {log:q}"


rule compute_tile:
    input:
        unpack(tile_blocks),
    output:
        tile=CORRELATE_CACHE / "tiles/{method}/{left}-{right}.parquet",
    log:
        CORRELATE_LOGS / "{method}/tile-{left}-{right}.log",
    # Tiles on the diagonal are half the work, so they fill the gaps at the end.
    priority: lambda wildcards: int(wildcards.left != wildcards.right)
    conda:
        "../../envs/tilewise.yaml"
    threads: tile_threads
    resources:
        mem_mb=memory(lambda layout: layout.block_bytes + 18 * layout.tile_bytes),
    params:
        launch=launcher,
        origin=matrix_origin,
        min_overlap=lambda wildcards: min_overlap(correlate_job(wildcards)),
    message:
        "{wildcards.name}: {wildcards.method}, tile {wildcards.left}-{wildcards.right}"
    shell:
        "{params.launch:q} compute_tile --left {input.left:q} --right {input.right:q}"
        " --method {wildcards.method} --min-overlap {params.min_overlap}"
        " --tile {output.tile:q} --threads {threads} --log {log:q}"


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
        mem_mb=memory(lambda layout: 3 * layout.band_bytes),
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

# In: the blocks. Out: `matrix.parquet` for each method.
#
# Ranks and tiles are kept in the cache, so that a new method costs only its own work. They are named
# after their blocks' values, so the time of the blocks' files does not count.


rule rank_block:
    input:
        blocks=ancient(correlate.blocks),
        records=plan.records,
    output:
        ranks="results/cache/correlate/{name}/ranks/{block}.parquet",
    log:
        "logs/correlate/{name}/ranks/{block}.log",
    conda:
        "../../envs/tilewise.yaml"
    threads: correlate.costs.rank_threads
    resources:
        **correlate.costs.rank(),
    params:
        launch=plan.launch,
        recipe=correlate.ranks_recipe,
        block=correlate.block_files("block"),
    message:
        "{wildcards.name}: ranking a block"
    shell:
        "{params.launch:q} correlate/rank_block --block {params.block:q} --ranks {output.ranks:q}"
        " --threads {threads} --log {log:q}"


rule compute_tile:
    input:
        blocks=ancient(correlate.blocks),
        ranks=correlate.ranks,
        records=plan.records,
    output:
        tile="results/cache/correlate/{name}/tiles/{method}/{left}-{right}.parquet",
    log:
        "logs/correlate/{name}/{method}/tile-{left}-{right}.log",
    priority: correlate.costs.tile_priority
    group:
        correlate.costs.tile_row
    conda:
        "../../envs/tilewise.yaml"
    threads: correlate.costs.tile_threads
    resources:
        **correlate.costs.tile(),
    params:
        launch=plan.launch,
        recipe=correlate.tile_recipe,
        left=correlate.compared_files("left"),
        right=correlate.compared_files("right"),
        min_overlap=correlate.min_overlap,
        precision=correlate.setting("precision"),
    message:
        "{wildcards.name}: {wildcards.method}, comparing two blocks"
    shell:
        "{params.launch:q} correlate/compute_tile --left {params.left:q} --right {params.right:q}"
        " --method {wildcards.method} --min-overlap {params.min_overlap}"
        " --precision {params.precision} --tile {output.tile:q} --threads {threads} --log {log:q}"


rule refuse_tree:
    output:
        never="results/cache/correlate/{name}/refused",
    log:
        "logs/correlate/{name}/refusal.log",
    localrule: True
    conda:
        "../../envs/tilewise.yaml"
    params:
        launch=plan.launch,
        reason=correlate.tree_refusal,
    shell:
        "{params.launch:q} correlate/refuse_tree --reason={params.reason:q} --log {log:q}"


# It waits for the checkpoint on behalf of the matrix, as `gather_blocks` does for other steps.
rule gather_tiles:
    input:
        correlate.tiles,
    output:
        done=temp(touch("results/cache/correlate/{name}/tiles/{method}/done")),
    priority: 2
    localrule: True
    threads: correlate.costs.matrix_threads  # It holds the cores, or lesser jobs would slip in.


rule write_matrix:
    input:
        done=rules.gather_tiles.output.done,
        records=plan.records,
    output:
        matrix="results/correlate/{name}/{method}/matrix.parquet",
    log:
        "logs/correlate/{name}/{method}/matrix.log",
    priority: 2
    conda:
        "../../envs/tilewise.yaml"
    threads: correlate.costs.matrix_threads
    resources:
        **correlate.costs.matrix(),
    params:
        launch=plan.launch,
        recipe=correlate.matrix_recipe,
        blocks=correlate.blocks_folder,
        tiles=correlate.tiles_folder,
        min_overlap=correlate.min_overlap,
        precision=correlate.setting("precision"),
    message:
        "{wildcards.name}: {wildcards.method}, writing the matrix"
    shell:
        "{params.launch:q} correlate/write_matrix --blocks {params.blocks:q}"
        " --tiles {params.tiles:q} --method {wildcards.method} --min-overlap {params.min_overlap}"
        " --precision {params.precision} --matrix {output.matrix:q} --threads {threads}"
        " --log {log:q}"

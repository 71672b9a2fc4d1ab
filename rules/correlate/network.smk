# In: the blocks of a job with `network`. Out: its edges for each method.


rule screen_tile:
    input:
        blocks=ancient(correlate.blocks),
        records=plan.records,
    output:
        edges="results/cache/correlate/{name}/edges/{method}/{left}-{right}.edges.parquet",
        histogram="results/cache/correlate/{name}/edges/{method}/{left}-{right}.counts.parquet",
    log:
        "logs/correlate/{name}/{method}/edges-{left}-{right}.log",
    priority: correlate.costs.tile_priority
    group:
        correlate.costs.tile_row
    conda:
        "../../envs/tilewise.yaml"
    threads: correlate.costs.busy_threads
    resources:
        **correlate.costs.screen(),
    params:
        launch=plan.launch,
        recipe=correlate.screening_recipe,
        left=correlate.block_files("left"),
        right=correlate.block_files("right"),
        vectors=correlate.vector_count,
        min_overlap=correlate.min_overlap,
        selection=correlate.selection,
    message:
        "{wildcards.name}: {wildcards.method}, screening two blocks"
    shell:
        "{params.launch:q} correlate/screen_tile --name {wildcards.name:q} --left {params.left:q}"
        " --right {params.right:q} --vectors {params.vectors} --method {wildcards.method}"
        " --min-overlap {params.min_overlap} --selection {params.selection:q}"
        " --edges {output.edges:q} --histogram {output.histogram:q} --threads {threads}"
        " --log {log:q}"


# It waits for the checkpoint on behalf of the edges, as `gather_blocks` does for other steps.
rule gather_edges:
    input:
        correlate.screened_tiles,
    output:
        done=temp(touch("results/cache/correlate/{name}/edges/{method}/done")),
    localrule: True


rule write_edges:
    input:
        done=rules.gather_edges.output.done,
        records=plan.records,
    output:
        table="results/correlate/{name}/{method}/edges.parquet",
        edge_list="results/correlate/{name}/{method}/edges.tsv",
        summary="results/correlate/{name}/{method}/summary.json",
    log:
        "logs/correlate/{name}/{method}/edges.log",
    conda:
        "../../envs/tilewise.yaml"
    threads: correlate.costs.edges_threads
    resources:
        **plan.needs(1.2e9, seconds=120),
    params:
        launch=plan.launch,
        recipe=correlate.edges_recipe,
        blocks=correlate.blocks_folder,
        tiles=correlate.tiles_folder,
        min_overlap=correlate.min_overlap,
        selection=correlate.selection,
    message:
        "{wildcards.name}: {wildcards.method}, choosing the edges"
    shell:
        "{params.launch:q} correlate/write_edges --name {wildcards.name:q}"
        " --blocks {params.blocks:q} --tiles {params.tiles:q} --method {wildcards.method}"
        " --min-overlap {params.min_overlap} --selection {params.selection:q}"
        " --table {output.table:q} --edge-list {output.edge_list:q} --summary {output.summary:q}"
        " --threads {threads} --log {log:q}"
